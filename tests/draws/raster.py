"""A rasterizer by Vulkan's rules, which gives the tests their expected pixels.

A vertex is a list of vectors: its clip-space position, then what else it exports."""

SIZE = 16
SAMPLE_PLACES = {
    1: [(0.5, 0.5)],
    4: [(0.375, 0.125), (0.875, 0.375), (0.125, 0.625), (0.625, 0.875)],
}
WHOLE = (0, 0, SIZE, SIZE)


def at(x, y, z=0.5, w=1):
    """The position that lands on this place of the whole viewport."""
    return [(2 * x / SIZE - 1) * w, (2 * y / SIZE - 1) * w, z * w, w]


def edge(a, b, point):
    return (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0])


class Triangle:
    def __init__(self, vertices, viewport=WHOLE):
        left, top, width, height = self.viewport = viewport
        self.vertices = vertices
        self.corners = [
            (left + (x / w + 1) * width / 2, top + (y / w + 1) * height / 2)
            for (x, y, _, w), *_ in vertices
        ]
        self.area = edge(*self.corners)
        self.is_front = self.area < 0
        self.edges = [(self.corners[i - 2], self.corners[i - 1]) for i in range(3)]

    def linear(self, point):
        return [edge(a, b, point) / self.area for a, b in self.edges]

    def over_w(self, point):
        return [k / vertex[0][3] for k, vertex in zip(self.linear(point), self.vertices)]

    def perspective(self, point):
        weights = self.over_w(point)
        return [k / sum(weights) for k in weights]

    def covers(self, point):
        left, top, width, height = self.viewport
        if not (left <= point[0] < left + width and top <= point[1] < top + height):
            return False
        # A point on an edge belongs to the triangle that has it on top or on the left.
        return min(self.linear((point[0] + 1e-6, point[1] + 1e-10))) > 0


class Rectangle(Triangle):
    def covers(self, point):
        return all(min(axis) <= place < max(axis) for place, axis in zip(point, zip(*self.corners)))


def triangles(vertices, viewport=WHOLE):
    return [Triangle(vertices[i:i + 3], viewport) for i in range(0, len(vertices), 3)]


class Fragment:
    """One sample of a pixel that a primitive covers. Places are in the guest's pixels."""

    def __init__(self, primitive, x, y, sample, coverage, place, center):
        self.primitive, self.vertices = primitive, primitive.vertices
        self.x, self.y, self.sample, self.coverage = x, y, sample, coverage
        self.place, self.center = place, center

    def mix(self, vector, weights):
        return [
            sum(k * vertex[vector][c] for k, vertex in zip(weights, self.vertices))
            for c in range(4)
        ]

    def smooth(self, vector, point=None):
        return self.mix(vector, self.primitive.perspective(point or self.center))

    def linear(self, vector, point=None):
        return self.mix(vector, self.primitive.linear(point or self.center))

    def flat(self, vector):
        return self.vertices[0][vector]

    @property
    def z(self):
        position = self.smooth(0, self.place)
        return position[2] / position[3]


def fragments(primitives, samples=1, scale=(1, 1)):
    for primitive in primitives:
        for y in range(int(SIZE * scale[1])):
            for x in range(int(SIZE * scale[0])):
                places = [
                    ((x + dx) / scale[0], (y + dy) / scale[1]) for dx, dy in SAMPLE_PLACES[samples]
                ]
                covered = [i for i, place in enumerate(places) if primitive.covers(place)]
                center = ((x + 0.5) / scale[0], (y + 0.5) / scale[1])
                for i in covered:
                    yield Fragment(
                        primitive, x, y, i, sum(1 << k for k in covered), places[i], center
                    )


def render(primitives, shade, clear=(0, 0, 0, 0), samples=1, scale=(1, 1)):
    """The texels of a target. `shade` gives a fragment's, or None to leave it."""
    width = int(SIZE * scale[0])
    texels = [clear] * (width * int(SIZE * scale[1]) * samples)
    for fragment in fragments(primitives, samples, scale):
        index = (fragment.y * width + fragment.x) * samples + fragment.sample
        fragment.behind = texels[index]
        texels[index] = shade(fragment) or texels[index]
    return texels


# A front and a back face, in perspective, with two parameters.
SCENE = [
    [at(1.25, 1, 0.125, 1), [0, 1, 0.25, 0.5], [3, -2, 0.5, 1]],
    [at(2.5, 13.875, 0.5, 2), [1, 0.5, 0, 0.125], [-1, 4, 2, 0]],
    [at(14.25, 2.0625, 0.875, 4), [0.25, 0, 1, 1], [2, 1, -3, 2]],
    [at(15.375, 4.125, 0.25, 0.5), [0.5, 0.25, 0.75, 0], [1, 2, 3, 4]],
    [at(14, 15.125, 0.75, 1), [0, 0.75, 0.5, 1], [-4, 0, 1, 2]],
    [at(4.5625, 14.5, 0.375, 2), [1, 1, 0, 0.25], [0, -1, 4, -2]],
]


def covering(*vectors, z=lambda x, y: 0.5):
    """A triangle over the whole target. Each vector is a function of a corner's x and y."""
    return [
        [at(x, y, z(x, y)), *(vector(x, y) for vector in vectors)]
        for x, y in ((0, 0), (0, 2 * SIZE), (2 * SIZE, 0))
    ]
