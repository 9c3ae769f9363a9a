"""A pointer that lies before the memory that a pixel shader reads through it."""

from harness import CAVEAT_DESCRIPTOR, Draw, DrawTest
from raster import covering, render, triangles
from test_textures import floats

VERTICES = covering(lambda x, y: [0] * 4)


class Adrift(DrawTest):
    def draw(self, expected):
        draw = Draw(
            """
            s_load_dwordx4 s[4:7], s[0:1], 4 * DWORD
            s_waitcnt lgkmcnt(0)
            .irp i, 4, 5, 6, 7
                v_mov_b32 v\\i, s\\i
            .endr
            exp4 mrt0, 4, done vm
        """,
            VERTICES,
        )
        address = draw.segment(floats([[1, 2, 3, 4]])) - 16
        draw.user["pixel"] = [address, address >> 32]
        return draw.target(render(triangles(VERTICES), lambda f: expected))

    def test_it_goes_through_the_page_table(self):
        self.check(self.draw([1, 2, 3, 4]))

    def test_a_host_that_cannot_record_faults_still_draws(self):
        self.check(self.draw([0] * 4), without=["fragment-stores"])
        self.assertIn(CAVEAT_DESCRIPTOR, self.modules[-1]["caveats"])
