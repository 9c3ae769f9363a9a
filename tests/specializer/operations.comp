#version 450
// Every operation that is folded, on constants. Those up to FLOATS always are.
layout(constant_id = 0) const uint A = 0u;
layout(constant_id = 1) const uint B = 0u;
layout(constant_id = 2) const bool FLOATS = true;
layout(binding = 0) buffer Results { uint results[]; };

uint count = 0u;
void put(uint value) { results[count++] = value; }
void put(int value) { put(uint(value)); }
void put(bool value) { put(value ? 1u : 0u); }
void put(float value) { put(floatBitsToUint(value)); }

// Of these, a variable makes an instruction, and a constant an OpSpecConstantOp.
#define INTEGERS(a, b, x, y) \
    put(a + b); put(a - b); put(a * b); put(a / (b | 1u)); put(a % (b | 1u)); put(-x); put(~a); \
    put(x / (y | 2) / 3); put((x & 0xffff) % (y & 0xff | 1)); put(a & b); put(a | b); put(a ^ b); \
    put(a << (b & 31u)); put(a >> (b & 31u)); put(x >> (b & 31u)); \
    put(a == b); put(a != b); put(a < b); put(a <= b); put(a > b); put(a >= b); \
    put(x < y); put(x <= y); put(x > y); put(x >= y); \
    put(a < b && x < y); put(a < b || x < y); put(a < b ^^ x < y); put(a < b == x < y); \
    put(!(a < b)); put((uvec3(a, b, 3u).zxy * uvec3(b)).g);

void main() {
    uint a = A, b = B;
    int x = int(a), y = int(b), start = x & 15, bits = y & 15;
    INTEGERS(a, b, x, y)
    INTEGERS(A, B, int(A), int(B))
    put(abs(x)); put(sign(x)); put(min(a, b)); put(max(a, b)); put(min(x, y)); put(max(x, y));
    put(clamp(a, b >> 1, b)); put(clamp(x, -5, y & 255));
    put(findLSB(a)); put(findMSB(a)); put(findMSB(x)); put(bitCount(a)); put(bitfieldReverse(a));
    put(bitfieldExtract(b, start, bits)); put(bitfieldExtract(y, start, bits));
    put(bitfieldInsert(a, ~b, start, bits));
    put(any(lessThan(uvec2(a, b), uvec2(b, 9u)))); put(all(lessThan(uvec2(a, b), uvec2(b, 9u))));
    if (!FLOATS)
        return;
    precise float f = uintBitsToFloat(a), g = uintBitsToFloat(b);
    put(f == g); put(f != g); put(f < g); put(f <= g); put(f > g); put(f >= g);
    put(isnan(f)); put(isinf(f)); put(float(a)); put(float(x));
    if (isnan(f) || isnan(g) || isinf(f) || isinf(g))
        return;
    put(f + g); put(f - g); put(f * g); put(-f); put((vec2(g, f) * g).y);
    put(abs(f)); put(floor(f)); put(ceil(f)); put(trunc(f));
    put(min(f, g)); put(max(f, g)); put(clamp(f, -1.0, 2.0));
    put(g != 0.0 ? f / g : 0.0); put(abs(f) < 1e9 ? int(f) : 0); put(abs(f) < 1e9 ? uint(abs(f)) : 0u);
}
