"""`oresund tasks`"""

from oresund.cli.output import say


def tasks() -> None:
    """List the tasks, their variants and presets, and the learners."""
    from oresund.learn import LEARNERS
    from oresund.tasks import FAMILIES

    say("Tasks (NAME or NAME:VARIANT; a mission file or a Python file is a task too)")
    for name, family in FAMILIES.items():
        counted = all(variant.isdigit() for variant in family.variants)
        variants = (
            " to ".join(family.variants[:: len(family.variants) - 1])
            if counted
            else ", ".join(family.variants)
        )
        say(f"  {name}  {family.summary}")
        say(f"    variants: {variants} (default: {family.default_variant})")
        say(f"    presets:  {', '.join(family.presets)}")
        if family.switches:
            say(f"    switches: {', '.join(family.switches)} (after a published preset, + or -)")
    say("\nLearners")
    width = max(map(len, LEARNERS))
    for name, kind in LEARNERS.items():
        say(f"  {name:<{width}}  {kind.summary}")
