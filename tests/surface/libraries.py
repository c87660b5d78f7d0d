"""What the libraries and their headers show to a program that is built against them."""

import os
import re
import subprocess

from elftools.elf.elffile import ELFFile
from harness import ROOT

HEADERS = sorted(ROOT.glob("*/include/**/*.h*"))


def symbols():
    for library in os.environ["LIBRARIES"].split(":"):
        soname = re.match(r".*\.so(\.\d+)?", os.path.basename(library))[0]
        table = subprocess.check_output(["nm", "-D", "--defined-only", library])
        for line in table.decode().splitlines():
            name = line.split()[-1]
            if not describes_public_class(name):
                yield f"{soname} {name}"


def describes_public_class(symbol):
    """Which classes' type information and tables are emitted is up to the optimiser."""
    found = re.fullmatch(r"_ZT[ISV]N8residual(?:4cuda)?\d+(\w+)E", symbol)
    return found and any(
        f"class RESIDUAL_API {found[1]} " in header.read_text() for header in HEADERS
    )


def declarations():
    """Prototypes and constants. A symbol shows no return type, and in C no parameters."""
    for header in HEADERS:
        name = str(header).rsplit("/include/", 1)[1]
        text = re.sub(r"/\*.*?\*/|//[^\n]*", "", header.read_text(), flags=re.DOTALL)
        for found in re.findall(
            r"^(?:GST_)?RESIDUAL_API\s+(G_DECLARE[^\n]*|[^;]*);?"
            r"|^inline constexpr ([^;]*);"
            r"|^(#define \w+ [^\n]*)",
            text,
            re.MULTILINE,
        ):
            yield f"<{name}> {' '.join(''.join(found).split())}"


def attribute(entry, name):
    found = entry.attributes.get(f"DW_AT_{name}")
    value = found and found.value
    return value.decode() if isinstance(value, bytes) else value


def type_of(entry):
    if "DW_AT_type" not in entry.attributes:
        return "void"
    target = entry.get_DIE_from_attribute("DW_AT_type")
    suffix = {
        "DW_TAG_pointer_type": "*",
        "DW_TAG_reference_type": "&",
        "DW_TAG_const_type": " const",
    }.get(target.tag)
    return type_of(target) + suffix if suffix else attribute(target, "name")


def members(name, entry):
    yield f"{name} has {attribute(entry, 'byte_size')} bytes"
    for member in entry.iter_children():
        label = f"{name}::{attribute(member, 'name')}"
        if member.tag == "DW_TAG_enumerator":
            yield f"{label} = {attribute(member, 'const_value')}"
        elif member.tag == "DW_TAG_inheritance":
            yield f"{name} is a {type_of(member)}"
        elif member.tag == "DW_TAG_member" and not attribute(member, "artificial"):
            offset = attribute(member, "data_member_location")
            yield f"{label} at {offset} is {type_of(member)}"
        elif member.tag == "DW_TAG_subprogram" and not attribute(member, "artificial"):
            taken = (
                p for p in member.iter_children() if not attribute(p, "artificial")
            )
            slot = attribute(member, "vtable_elem_location")
            yield (
                f"{label}({', '.join(map(type_of, taken))}) gives {type_of(member)}"
                + (f", virtual in slot {slot[-1]}" if slot else "")
            )


def types_in(scope, prefix=""):
    kinds = ("DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_enumeration_type")
    for entry in scope.iter_children():
        name = prefix + (attribute(entry, "name") or "")
        if not name.startswith(("residual", "GstResidual")):
            continue
        if entry.tag == "DW_TAG_namespace":
            yield from types_in(entry, f"{name}::")
        if entry.tag == "DW_TAG_typedef":
            entry = entry.get_DIE_from_attribute("DW_AT_type")
        if entry.tag in kinds and not attribute(entry, "declaration"):
            yield from members(name, entry)


def layouts():
    """Every public type, as the compiler describes it to a debugger."""
    with open(os.environ["HEADERS_OBJECT"], "rb") as file:
        for unit in ELFFile(file).get_dwarf_info().iter_CUs():
            yield from types_in(unit.get_top_DIE())


def elements():
    command = os.environ["DESCRIBE_ELEMENTS"]
    return subprocess.check_output([command], text=True).splitlines()
