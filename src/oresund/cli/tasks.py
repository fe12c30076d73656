"""`oresund tasks`"""


def tasks() -> None:
    """List the tasks, their variants and presets, and the learners."""
    from oresund.learn import LEARNERS
    from oresund.tasks import FAMILIES

    print("Tasks (NAME or NAME:VARIANT; a mission file or a Python file is a task too)")
    for name, family in FAMILIES.items():
        counted = all(variant.isdigit() for variant in family.variants)
        variants = (
            " to ".join(family.variants[:: len(family.variants) - 1])
            if counted
            else ", ".join(family.variants)
        )
        print(f"  {name}  {family.summary}")
        print(f"    variants: {variants} (default: {family.default_variant})")
        print(f"    presets:  {', '.join(family.presets)}")
        if family.switches:
            print(f"    switches: {', '.join(family.switches)} (after a published preset, + or -)")
    print("\nLearners")
    width = max(map(len, LEARNERS))
    for name, kind in LEARNERS.items():
        print(f"  {name:<{width}}  {kind.summary}")
