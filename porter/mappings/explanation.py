"""The page that `porter explain` prints for a CUDA name."""

from porter.mappings.table import OLDEST_ROCM, Row, Version, conditions, hip_headers, hip_table


def explain(name: str) -> str | None:
    """What a CUDA identifier, field or header becomes, or None if porter doesn't know the name."""
    name = name.strip("<>").replace("cooperative_groups::", "cg::")
    table = hip_table()
    row = table.get(name) or hip_headers().get(name) or table.get(f"cg::{name}") or table.get(f".{name}")
    if row is None and "/" in name:
        row = hip_headers().get(name.partition("/")[0] + "/")
    if row is None:
        return None
    return "\n".join([row.name, *(f"  {sentence}" for sentence in _sentences(row) if sentence)]) + "\n"


def _sentences(row: Row) -> list[str]:
    if row.kind == "missing":
        return ["HIP: no counterpart, so porter refuses it.", row.advice]
    sentences = [
        {
            "same": "HIP: the same name.",
            "rename": f"HIP: {row.hip}",
            "helper": f"HIP: {row.hip}, which porter writes beside the port.",
        }[row.kind]
    ]
    if row.helper and row.kind != "helper":
        sentences.append("porter_hip.h adds the overloads that CUDA has and some ROCm versions lack.")
    if row.when:
        condition, plain = row.when
        sentences.append(
            f"That is for a program that {conditions()[condition][0]}. Others get plain {plain}."
        )
    if row.since:
        needs = "Needs" if row.since > OLDEST_ROCM else "In"
        sentences.append(f"{needs} ROCm {_dotted(row.since)} and later.")
    if row.removed:
        sentences.append(f"Gone by ROCm {_dotted(row.removed)}.")
    return [*sentences, row.advice]


def _dotted(version: Version) -> str:
    return ".".join(map(str, version))
