"""`oresund tasks`"""


def tasks() -> None:
    """List the tasks, their variants and presets, and the learners."""
    from oresund.learn import LEARNERS
    from oresund.tasks import FAMILIES

    print("Tasks (NAME or NAME:VARIANT; a mission file is a task too)")
    for name, family in FAMILIES.items():
        variants = [
            f"{variant} (default)" if variant == family.default_variant else variant
            for variant in family.variants
        ]
        print(f"  {name}  {family.summary}")
        print(f"    variants: {', '.join(variants)}")
        print(f"    presets:  {', '.join(family.presets)}")
    print("\nLearners")
    width = max(map(len, LEARNERS))
    for name, kind in LEARNERS.items():
        print(f"  {name:<{width}}  {kind.summary}")
