"""Points whose size comes from a register, and point sprites."""

import harness as h
from harness import Draw, DrawTest
from raster import SIZE, at

CENTERS = [(4, 5), (11, 12)]
VERTICES = [[at(x, y), [x, y, 7, 9]] for x, y in CENTERS]

# SPI_PS_INPUT_CNTL_n and SPI_INTERP_CONTROL_0.
SPRITE = 1 << 17
ZERO, ONE, S, T, PARAMETER = range(5)
ENABLED, FLIPPED = 2, 1 << 14


def selects(*components):
    return sum(select << 2 + 3 * i for i, select in enumerate(components))


def points(size, shade, scale=1, **registers):
    """`shade` takes a point's parameter, and the place within it from its top left."""
    draw = Draw(
        vertices=VERTICES,
        VGT_PRIMITIVE_TYPE=h.POINTS,
        PA_SU_POINT_SIZE=0x00080008 * size,
        **registers,
    )
    texels = [[0] * 4] * (SIZE * scale) ** 2
    for i in range(len(texels)):
        place = [(k + 0.5) / scale for k in (i % (SIZE * scale), i // (SIZE * scale))]
        for _, parameter in VERTICES:
            s, t = ((k - center) / size + 0.5 for k, center in zip(place, parameter))
            if 0 < s < 1 and 0 < t < 1:
                texels[i] = shade(parameter, s, t)
    if scale > 1:
        draw.keys["scale"] = (scale, scale)
    return draw.target(texels)


class Points(DrawTest):
    def test_the_register_s_size_is_data(self):
        modules = set()
        for size in (2, 6):
            self.check(points(size, lambda p, s, t: p), reuse=size > 2)
            modules.add(self.modules[0]["code"])
        self.assertEqual(len(modules), 1)

    def test_the_size_is_the_guest_s(self):
        self.check(points(4, lambda p, s, t: [s, t, 0, 1], scale=2, SPI_PS_INPUT_CNTL_0=SPRITE))

    def test_sprites(self):
        states = {
            ENABLED | selects(S, T, ZERO, ONE): lambda p, s, t: [s, t, 0, 1],
            ENABLED | selects(T, ONE, S, PARAMETER) | FLIPPED: lambda p, s, t: [1 - t, 1, s, p[3]],
            selects(S, T, ZERO, ONE): lambda p, s, t: p,
        }
        self.check_states(
            points(4, shade, SPI_PS_INPUT_CNTL_0=SPRITE, SPI_INTERP_CONTROL_0=control)
            for control, shade in states.items()
        )
