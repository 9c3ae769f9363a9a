"""The hardware's buffer (V#), image (T#) and sampler (S#) descriptors."""

import struct
from typing import NamedTuple


class Format(NamedTuple):
    vulkan: int
    size: int
    channels: int
    gfx7_data: int
    gfx7_number: int
    gfx10: int
    compared_as: str


FORMATS = {
    "r8_unorm": Format(9, 1, 1, 1, 0, 1, "u8"),
    "r8_uint": Format(13, 1, 1, 1, 4, 5, "u8"),
    "rg8_snorm": Format(17, 2, 2, 3, 1, 15, "u8"),
    "rgba8_unorm": Format(37, 4, 4, 10, 0, 56, "u8"),
    "rgba8_snorm": Format(38, 4, 4, 10, 1, 57, "u8"),
    "rgba8_uint": Format(41, 4, 4, 10, 4, 60, "u8"),
    "rgba8_sint": Format(42, 4, 4, 10, 5, 61, "u8"),
    "rgba8_srgb": Format(43, 4, 4, 10, 9, 130, "u8"),
    "bgra8_unorm": Format(44, 4, 4, 10, 0, 56, "u8"),
    "rgb10a2_unorm": Format(64, 4, 4, 9, 0, 50, "u32"),
    "rg11b10_float": Format(122, 4, 3, 6, 7, 36, "u32"),
    "r16_uint": Format(74, 2, 1, 2, 4, 11, "u32"),
    "r16_float": Format(76, 2, 1, 2, 7, 13, "f16"),
    "rg16_unorm": Format(77, 4, 2, 5, 0, 23, "u32"),
    "rg16_snorm": Format(78, 4, 2, 5, 1, 24, "u32"),
    "rg16_sint": Format(82, 4, 2, 5, 5, 28, "u32"),
    "rg16_float": Format(83, 4, 2, 5, 7, 29, "f16"),
    "rgba16_unorm": Format(91, 8, 4, 12, 0, 65, "u32"),
    "rgba16_snorm": Format(92, 8, 4, 12, 1, 66, "u32"),
    "rgba16_uint": Format(95, 8, 4, 12, 4, 69, "u32"),
    "rgba16_float": Format(97, 8, 4, 12, 7, 71, "f16"),
    "r32_uint": Format(98, 4, 1, 4, 4, 20, "u32"),
    "r32_sint": Format(99, 4, 1, 4, 5, 21, "u32"),
    "r32_float": Format(100, 4, 1, 4, 7, 22, "f32"),
    "d32_float": Format(126, 4, 1, 4, 7, 22, "f32"),
    "rg32_uint": Format(101, 8, 2, 11, 4, 62, "u32"),
    "rg32_float": Format(103, 8, 2, 11, 7, 64, "f32"),
    "rgb32_float": Format(106, 12, 3, 13, 7, 74, "f32"),
    "rgba32_uint": Format(107, 16, 4, 14, 4, 75, "u32"),
    "rgba32_float": Format(109, 16, 4, 14, 7, 77, "f32"),
}
# The VkImageViewType, and the T#'s type.
VIEWS = {"1d": (0, 8), "2d": (1, 9), "3d": (2, 10), "cube": (3, 11), "1d_array": (4, 12),
         "2d_array": (5, 13), "cube_array": (6, 11)}
# Vulkan and the hardware number these alike.
WRAPS = {"repeat": 0, "mirror": 1, "clamp": 2}
COMPARES = {None: 0, "less": 1, "equal": 2, "less_equal": 3, "greater": 4, "greater_equal": 6}
SELECTS = {"0": 0, "1": 1, "x": 4, "y": 5, "z": 6, "w": 7}

SWIZZLE_ENABLE = 1 << 31  # in word 1 of a V#, and the rest in word 3
ELEMENTS_OF_4_BYTES = 1 << 19
ADD_TID_ENABLE = 1 << 23
OOB_INDEX_AND_OFFSET, OOB_INDEX, OOB_RAW = 0, 1, 3


def words(values):
    return struct.pack(f"<{len(values)}I", *values)


def pointer(address):
    return [address & 0xffffffff, address >> 32]


def selects(channels):
    """dst_sel, from a text such as "zyx1"."""
    return sum(SELECTS[channel] << 3 * i for i, channel in enumerate(channels))


def format_selects(name):
    count = FORMATS[name].channels
    return selects("zyxw" if name.startswith("bgra") else "xyzw"[:count] + "0001"[count:])


def index_stride(lanes):
    return [8, 16, 32, 64].index(lanes) << 21


def buffer(isa, address, records, stride=0, format=None, range_check=None):
    """`records` counts bytes if there is no stride."""
    numbers = FORMATS[format or "r32_float"]
    last = format_selects(format or "rgba32_float")
    if range_check is None:
        range_check = OOB_INDEX_AND_OFFSET if stride else OOB_RAW
    if isa == "gfx7":
        last |= numbers.gfx7_number << 12 | numbers.gfx7_data << 15
    else:
        last |= numbers.gfx10 << 12 | 1 << 24 | range_check << 28
    return [address & 0xffffffff, address >> 32 | stride << 16, records, last]


def image(isa, address, view, format, size, layers=1, levels=1):
    last_x, last_y, last_z = (length - 1 for length in (*size, 1, 1)[:3])
    numbers, low, high = FORMATS[format], address >> 8 & 0xffffffff, address >> 40
    word3 = format_selects(format) | (levels - 1) << 16 | VIEWS[view][1] << 28
    if view != "3d":
        last_z = (layers // 6 if isa == "gfx7" and view.startswith("cube") else layers) - 1
    if isa == "gfx7":
        linear_tiling = 8 << 20
        return [low, high | numbers.gfx7_data << 20 | numbers.gfx7_number << 26,
                last_x | last_y << 14, word3 | linear_tiling, last_z | last_x << 13,
                (layers - 1) << 13, 0, 0]
    return [low, high | numbers.gfx10 << 20 | (last_x & 3) << 30,
            last_x >> 2 | last_y << 14 | 1 << 31, word3, last_z, (levels - 1) << 4, 0, 0]


class Sampler(NamedTuple):
    filter: str = "linear"
    mip: str = "nearest"
    wrap: str = "clamp"
    compare: str | None = None

    def numbers(self):
        """Vulkan's, for the four fields."""
        return (int(self.filter == "linear"), int(self.mip == "linear"), WRAPS[self.wrap],
                COMPARES[self.compare])

    def descriptor(self):
        linear, linear_mips, wrap, compare = self.numbers()
        max_lod = 15 << 8
        return [wrap | wrap << 3 | wrap << 6 | compare << 12, max_lod << 12,
                linear << 20 | linear << 22 | (1 + linear_mips) << 26, 0]
