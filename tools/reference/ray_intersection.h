#ifndef GCNSPV_TOOLS_REFERENCE_RAY_INTERSECTION_H
#define GCNSPV_TOOLS_REFERENCE_RAY_INTERSECTION_H

#include "tools/reference/wave.h"

/* image_bvh_intersect_ray and image_bvh64_intersect_ray. */
void run_ray_intersection(wave *w);

#endif
