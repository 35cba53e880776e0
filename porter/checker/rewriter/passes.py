"""Merges the host's and the device's view of a unit into one, as they differ under `__CUDA_ARCH__`.

Device functions come from the device pass and host functions from the host pass. A function for both keeps
both bodies, and picks one at run time.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from porter.checker.rewriter.bodies import Lambda, lambdas
from porter.checker.rewriter.declarations import MARKERS, Declaration, declared_name
from porter.checker.rewriter.tokens import Token, partner, split_at_commas, texts

_ON_DEVICE = "!__builtin_is_constant_evaluated() && ::porter_engine::on_device()"


class Merger:
    def __init__(self) -> None:
        self.doubts: list[str] = []  # places where the merged unit may not mean what the two passes do
        self._renamed: set[str] = set()  # constants and types that the device has its own version of

    def merge(
        self, host: Sequence[Declaration], device: Sequence[Declaration], in_class: bool = False
    ) -> list[Declaration]:
        merged: list[Declaration] = []
        for on_host, on_device in _align(host, device):
            if on_device is not None:
                self._adopt(on_device)
            if on_host is not None and on_device is not None:
                merged += self._merge_pair(on_host, on_device, in_class)
                continue
            only = on_host or on_device
            assert only is not None
            if in_class and _is_data_member(only):
                self._doubt(only, "a class has different members on the host and on the device")
            if on_host is not None and _is_device_code(only) and not only.says("__global__", "__host__"):
                merged.append(_preambles_of(only))  # such as a fallback for old GPUs, which no GPU would see
            elif on_host is not None or _is_device_code(only) or only.name != "main":
                merged.append(only)
        return merged

    def _adopt(self, declaration: Declaration) -> None:
        """Makes device text fit among the host's."""
        previous = ""
        for token in (*declaration.head, *declaration.body, *declaration.tail):
            if not token.preamble.startswith("#pragma") or "\n# " in token.preamble:
                token.preamble = ""
            if token.text in self._renamed and previous not in (".", "->"):
                token.text += "_on_device"
            previous = token.text

    def _merge_pair(self, host: Declaration, device: Declaration, in_class: bool) -> list[Declaration]:
        if host.kind == "scope":
            host.members = self.merge(host.members, device.members, host.is_class)
            if texts(host.head + host.tail) != texts(device.head + device.tail):
                self._doubt(host, "a class is declared differently on the host and on the device")
            return [host]
        if texts(host.tokens()) == texts(device.tokens()):
            return [host]
        if host.kind == "function":
            return [self._merge_function(host, device)]
        if _is_device_code(device):
            return [_preambles_of(host), device]
        if host.parameters_at is not None or host.head[0].text == "static_assert":
            return [host]
        names = _simple_names(device)
        if not names or (in_class and _is_data_member(host)):
            self._doubt(host, "a declaration differs between the host and the device")
            return [host]
        self._renamed.update(token.text for token in names)
        self._adopt(device)
        return [host, device]

    def _merge_function(self, host: Declaration, device: Declaration) -> Declaration:
        preambles = "".join(token.preamble for token in host.head)
        if (
            device.says("__global__", "__device__")
            and not device.says("__host__")
            and (host.says("__global__", "__device__") or texts(host.body) == texts(device.body))
        ):
            device.head[0].preamble = preambles
            return device
        if not (device.says("__device__") or device.says("constexpr")):
            host.body = self._merge_lambdas(host, device)
        elif texts(host.body) != texts(device.body):
            if host.says("constexpr"):
                self._doubt(host, "a constexpr function differs between the host and the device")
            host.body = _either(device.body, host.body)
        if device.says("__device__") and _signature(host) != _signature(device):
            self._doubt(host, "a function's defaults or initialisers differ between the host and the device")
        if device.says("__device__") and not host.says("__device__"):
            host.head.append(host.head[-1].made_here("__device__"))
        return host

    def _merge_lambdas(self, host: Declaration, device: Declaration) -> list[Token]:
        on_host, on_device = _device_lambdas(host.body), _device_lambdas(device.body)
        body = list(host.body)
        if len(on_host) != len(on_device):
            if on_host:
                self._doubt(host, "a function has different device lambdas on the host and on the device")
            return body
        for ours, theirs in reversed(list(zip(on_host, on_device, strict=True))):
            our_body, their_body = body[ours.body], device.body[theirs.body]
            if texts(our_body) != texts(their_body):
                body[ours.body] = _either(their_body, our_body) if "__host__" in ours.markers else their_body
        return body

    def _doubt(self, declaration: Declaration, what: str) -> None:
        self.doubts.append(f"{what} ({declaration.head[0].place})")


def _align(
    host: Sequence[Declaration], device: Sequence[Declaration]
) -> Iterator[tuple[Declaration | None, Declaration | None]]:
    matcher = SequenceMatcher(
        None, [_identity(one) for one in host], [_identity(one) for one in device], False
    )
    for tag, host_start, host_end, device_start, device_end in matcher.get_opcodes():
        ours, theirs = host[host_start:host_end], device[device_start:device_end]
        if tag == "equal":
            yield from zip(ours, theirs, strict=True)
        else:
            yield from ((one, None) for one in ours)
            yield from ((None, one) for one in theirs)


def _identity(declaration: Declaration) -> tuple[str, ...]:
    """Equal for the two passes' versions of one thing."""
    if declaration.parameters_at is not None:
        parts = (texts(part) for part in split_at_commas(declaration.parameters))
        without_defaults = (" ".join(part).partition(" = ")[0] for part in parts)
        return (declaration.kind, declaration.name, *without_defaults)
    if declaration.kind == "other" and (names := _simple_names(declaration)):
        return ("names", *texts(names))
    return tuple(text for text in texts(declaration.head) if text not in MARKERS)


def _signature(function: Declaration) -> list[str]:
    """From the parameters to the body."""
    return [text for text in texts(function.head[function.parameters_at :]) if text not in MARKERS]


def _simple_names(declaration: Declaration) -> list[Token]:
    """What a variable, alias or plain enum declares."""
    head = declaration.head
    words = texts(head)
    if words[0] in ("template", "static_assert", "friend"):
        return []
    if words[0] == "using":
        return head[1:2] if words[2:3] == ["="] else []
    if "enum" in words and "{" in words:
        brace = words.index("{")
        items = split_at_commas(head[brace + 1 : partner(head, brace)])
        return [item[0] for item in items] if words[:2] == ["enum", "{"] else []
    found = [declared_name(part, has_type=not index) for index, part in enumerate(split_at_commas(head))]
    return [name for name in found if name is not None]


def _is_device_code(declaration: Declaration) -> bool:
    return declaration.says("__global__", "__device__", "__constant__", "__shared__", "__managed__")


def _is_data_member(declaration: Declaration) -> bool:
    if declaration.kind != "other" or declaration.parameters_at is not None:
        return False
    return bool(_simple_names(declaration)) and not declaration.says("static", "typedef", "using", "enum")


def _preambles_of(dropped: Declaration) -> Declaration:
    """Keeps the system headers that were included before a declaration that is left out."""
    holder = dropped.head[0].made_here(";")
    holder.preamble, holder.replacement = "".join(token.preamble for token in dropped.tokens()), ""
    return Declaration("other", [holder])


def _device_lambdas(body: Sequence[Token]) -> list[Lambda]:
    return [one for one in lambdas(body) if "__device__" in one.markers]


def _either(device: list[Token], host: list[Token]) -> list[Token]:
    opening, closing = host[0].made_here, host[-1].made_here
    test = [opening("{"), opening("if"), opening("("), opening(_ON_DEVICE), opening(")")]
    return [*test, *device, opening("else"), *host, closing("}")]
