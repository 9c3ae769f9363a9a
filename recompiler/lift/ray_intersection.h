#ifndef GCNSPV_LIFT_RAY_INTERSECTION_H
#define GCNSPV_LIFT_RAY_INTERSECTION_H

#include "recompiler/lift/lifter.h"

/* image_bvh_intersect_ray and image_bvh64_intersect_ray. */
void lift_ray_intersection(lifter *l);

#endif
