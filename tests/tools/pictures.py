"""Reads the PNG files that stb writes."""

import struct
import zlib

COLOUR_TYPES = {3: 2, 4: 6}


def read_png(path, width, height, channels=3):
    """The pixels of a file of that size with one chunk of data."""
    data, row_size = path.read_bytes(), channels * width
    assert data[12:26] == b"IHDR" + struct.pack(">IIBB", width, height, 8, COLOUR_TYPES[channels])
    lines = zlib.decompress(data[41:-16])
    above, pixels = [0] * (row_size + channels), []
    for start in range(0, len(lines), row_size + 1):
        row = [0] * channels
        for i, byte in enumerate(lines[start + 1:start + 1 + row_size]):
            a, b, c = row[i], above[i + channels], above[i]
            paeth = min((a, b, c), key=lambda near: abs(a + b - c - near))
            row.append((byte + (0, a, b, (a + b) // 2, paeth)[lines[start]]) % 256)
        above = row
        pixels += zip(*(row[channels + i::channels] for i in range(channels)))
    return pixels
