"""Array files, which are a `MicArray` in TOML, and the presets that ship as such files."""

import os
import tomllib
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, TypeAlias

from pgcc.errors import InputError, blaming, require
from pgcc.geometry.body import Sphere
from pgcc.geometry.mic_array import MicArray, Positions

ArrayChoice: TypeAlias = str | os.PathLike[str] | MicArray

_PRESETS = Path(__file__).with_name("presets")


def presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_PRESETS.glob("*.toml"))}


def array_path(array: str | os.PathLike[str]) -> Path:
    # Other spellings, such as respeaker_usb_4_mic_array, name the same presets.
    name = str(array).strip().lower().replace("_", "-").replace(" ", "-").removesuffix("-mic-array")
    path = presets().get(name, Path(array))
    require(
        path.suffix.lower() == ".toml" or path.is_file(),
        f"the array {str(array)!r} is no .toml file and none of {', '.join(presets())}",
    )
    return path


def load_array(array: ArrayChoice) -> MicArray:
    """A preset by its name, or an array file."""
    if isinstance(array, MicArray):
        return array
    require(
        isinstance(array, str | os.PathLike),
        "array is a preset's name, a .toml file or a pgcc.MicArray; coordinates go in mics_m",
    )
    path = array_path(array)
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}") from None
    with blaming(path):
        return _from_table(table)


def _from_table(table: dict[str, Any]) -> MicArray:
    _check_keys(table, MicArray, "mics_m", "an array file")
    if (body := table.get("body")) is None:
        return MicArray(**table)
    require(isinstance(body, dict), "give the body as a sphere, such as body = {radius_m = 0.09}")
    _check_keys(body, Sphere, "radius_m", "body")
    table["body"] = Sphere(**body)
    return MicArray(**table)


def _check_keys(table: dict[str, Any], kind: type, required: str, owner: str) -> None:
    known = [field.name for field in fields(kind)]
    for key in table:
        require(key in known, f"the key {key!r} is unknown; {owner} takes {', '.join(known)}")
    require(required in table, f"{owner} needs {required}")


def to_toml(mics: MicArray) -> str:
    def text(value: Any) -> str:
        if isinstance(value, dict):
            return "{" + ", ".join(entries(value)) + "}"
        if isinstance(value, tuple) and isinstance(value[0], tuple):
            return "[\n" + "".join(f"    {text(row)},\n" for row in value) + "]"
        return f"[{', '.join(map(text, value))}]" if isinstance(value, tuple) else repr(value)

    def entries(table: dict[str, Any]) -> list[str]:
        return [f"{key} = {text(value)}" for key, value in table.items() if value is not None]

    return "\n".join(entries(asdict(mics))) + "\n"


def chosen_array(
    array: ArrayChoice | None, mics_m: Positions | None, channels: Sequence[int] | None
) -> MicArray:
    """The array that a call's arguments describe. ``channels`` replaces its own."""
    require((array is None) != (mics_m is None), "give either array or mics_m")
    if mics_m is not None:
        return MicArray(mics_m, channels=channels)
    assert array is not None
    mics = load_array(array)
    return mics if channels is None else mics.replaced(channels=channels)


def chosen_pair(
    array: ArrayChoice | None, spacing_m: float | None, channels: Sequence[int] | None
) -> MicArray:
    """The same for two microphones. Of a larger array, ``channels`` picks two."""
    require((array is None) != (spacing_m is None), "give either spacing_m or array")
    if spacing_m is not None:
        return MicArray.pair(spacing_m, channels=channels)
    assert array is not None
    if len(mics := load_array(array)) == 2:
        return chosen_array(mics, None, channels)
    own = mics.channel_numbers
    wanted = MicArray.pair(1, channels=channels).channels  # checks that they are two numbers
    if not (wanted and set(wanted) <= set(own)):
        raise InputError(
            f"the array has the channels {', '.join(map(str, own))}; "
            "pick two of them with channels, or use locate for all"
        )
    return mics.subset([own.index(channel) for channel in wanted])
