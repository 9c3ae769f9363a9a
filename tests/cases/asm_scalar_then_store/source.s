// A wave reads a counter with a scalar load, and then its first lane resets it through the same V#.
//! before = rng.integers(1, 1 << 30, 2)
//! base = changes('counters', before, [0, 0])
//! user(buffer(base, 8), result('out', [np.repeat(before, 64)]))
//! dispatch(2)
    s_lshl_b32 s9, s8, 2
    s_buffer_load_dword s10, s[0:3], s9
    s_waitcnt lgkmcnt(0)
    .if WAVE == 32
        s_barrier
    .endif
    v_mov_b32 v1, 0
    v_cmp_eq_u32 VCC, 0, v0
    s_and_saveexec_bW mask12, VCC
    buffer_store_dword v1, off, s[0:3], s9
    s_mov_bW EXEC, mask12
    thread_index s8
    v_mov_b32 v2, s10
    put 0, v2
    s_endpgm
