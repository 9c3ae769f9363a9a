/* How the faces of a cube meet. */
#include "tools/reference/image.h"

#include <math.h>

/* For each face, the directions of its s axis, its t axis and its centre. */
static const int8_t frames[CUBE_FACES][3][3] = {
    {{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
    {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
    {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}},
};

/* How far the direction through a point of one face goes along an axis of another face's frame. */
static double along(unsigned from, const double at[2], unsigned to, unsigned axis)
{
    const double local[3] = {2 * at[0] - 1, 2 * at[1] - 1, 1};
    double sum = 0;
    for (unsigned i = 0; i < 3; i++)
        for (unsigned k = 0; k < 3; k++)
            sum += local[i] * frames[from][i][k] * frames[to][axis][k];
    return sum;
}

void project_onto_face(unsigned from, unsigned to, double at[2])
{
    double major = fabs(along(from, at, to, 2));
    double s = along(from, at, to, 0) / major;
    double t = along(from, at, to, 1) / major;
    at[0] = (s + 1) / 2;
    at[1] = (t + 1) / 2;
}

/* The centre of a texel just past the edge falls in the neighbour's texel at that edge. */
void cross_cube_edge(uint32_t size, int64_t at[2], unsigned *face)
{
    double centre[2];
    for (unsigned axis = 0; axis < 2; axis++)
        centre[axis] = ((double)at[axis] + 0.5) / size;
    unsigned beyond = 0;
    for (unsigned other = 1; other < CUBE_FACES; other++)
        if (along(*face, centre, other, 2) > along(*face, centre, beyond, 2))
            beyond = other;
    project_onto_face(*face, beyond, centre);
    for (unsigned axis = 0; axis < 2; axis++)
        at[axis] = smaller(larger((int64_t)floor(centre[axis] * size), 0), size - 1);
    *face = beyond;
}
