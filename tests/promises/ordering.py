"""Shaders whose results depend on the order of memory accesses."""

# Each lane reads what its neighbour has just written.
EXCHANGE_IN_LDS = """
    s_mov_b32 m0, -1
    v_xor_b32 v2, 4, v1
    ds_write_b32 v1, v0
    ds_read_b32 v3, v2
    v_lshlrev_b32 v3, 1, v3
    ds_write_b32 v1, v3
    ds_read_b32 v3, v2
    buffer_store_dword v3, v1, s[4:7], 0 offen"""

EXCHANGE_IN_A_BUFFER = """
    v_xor_b32 v2, 4 * 31, v1
    buffer_store_dword v0, v1, s[0:3], 0 offen glc
    wait_for_stores
    buffer_load_dword v3, v2, s[0:3], 0 offen glc
    buffer_store_dword v3, v1, s[4:7], 0 offen"""

# The address is a constant less the lane's own.
MIRROR_IN_LDS = """
    s_mov_b32 m0, -1
    v_mul_i32_i24 v2, -4, v0
    v_add v2, 128, v2
    v_mov_b32 v3, 0
    ds_write_b32 v3, v3 offset:128
    s_barrier
    ds_write_b32 v1, v0
    ds_read_b32 v3, v2
    buffer_store_dword v3, v1, s[4:7], 0 offen"""

# For 32 threads, each with the words that it leaves in OUT. No load has glc.
UNMARKED_EXCHANGES = {
    "load after store": ("""
        v_xor_b32 v2, 4 * 31, v1
        buffer_store_dword v0, v1, s[0:3], 0 offen
        wait_for_stores
        buffer_load_dword v3, v2, s[0:3], 0 offen
        buffer_store_dword v3, v1, s[4:7], 0 offen""", [31 - i for i in range(32)]),
    "store after load": ("""
        v_xor_b32 v2, 4 * 31, v1
        buffer_load_dword v3, v2, s[4:7], 0 offen
        v_add v3, v3, v0
        buffer_store_dword v3, v1, s[4:7], 0 offen""", list(range(32))),
    "store after store": ("""
        v_xor_b32 v2, 4 * 31, v1
        buffer_store_dword v1, v1, s[4:7], 0 offen
        wait_for_stores
        buffer_store_dword v0, v2, s[4:7], 0 offen""", [31 - i for i in range(32)]),
    "atomic after store": ("""
        v_xor_b32 v2, 4 * 31, v1
        buffer_store_dword v0, v1, s[4:7], 0 offen
        wait_for_stores
        buffer_atomic_add v0, v2, s[4:7], 0 offen""", [31] * 32),
    "a V# that is loaded twice": ("""
        v_xor_b32 v2, 4 * 31, v1
        s_cmp_eq_u32 s10, 0
        s_cbranch_scc0 later
        s_load_dwordx4 s[12:15], s[8:9], 0
        buffer_store_dword v0, v1, s[12:15], 0 offen
        wait_for_stores
    later:
        s_load_dwordx4 s[16:19], s[8:9], 0
        buffer_load_dword v3, v2, s[16:19], 0 offen
        buffer_store_dword v3, v1, s[4:7], 0 offen""", [31 - i for i in range(32)]),
    "V#s that overlap": ("""
        v_xor_b32 v2, 4 * 31, v1
        s_load_dwordx4 s[12:15], s[8:9], 4 + 12 * (GFX / 10)
        buffer_store_dword v0, v1, s[12:15], 0 offen
        wait_for_stores
        buffer_load_dword v3, v2, s[0:3], 0 offen offset:256
        buffer_store_dword v3, v1, s[4:7], 0 offen""", [31 - i for i in range(32)]),
    "elements that overlap": ("""
        s_mov_b64 s[12:13], s[4:5]
        s_mov_b64 s[14:15], s[6:7]
        s_bitset1_b32 s13, 18
        s_mov_b32 s14, 64
        v_mov_b32 v2, 0
        buffer_store_dword v2, v0, s[12:15], 0 idxen
        wait_for_stores
        s_mov_b32 s16, 4
        buffer_store_dword v0, v0, s[12:15], s16 idxen""", [0] + list(range(32))),
}

# Each lane leaves one loop straight for another, which reads what others wrote in the first.
TWO_LOOPS = """
    s_mov_b32 m0, -1
    s_mov_bW mask20, EXEC
    v_mov_b32 v2, v1
    v_xor_b32 v4, 4 * 31, v1
    v_mov_b32 v5, 0
fill:
    {store}
    v_add v2, 128, v2
    v_cmp_gt_u32 VCC, 200, v2
    s_and_bW EXEC, EXEC, VCC
    s_cbranch_execnz fill
    s_mov_bW EXEC, mask20
gather:
    {load}
    v_add v5, v3, v5
    v_add v4, 128, v4
    v_cmp_gt_u32 VCC, 200, v4
    s_and_bW EXEC, EXEC, VCC
    s_cbranch_execnz gather
    s_mov_bW EXEC, mask20
    buffer_store_dword v5, v1, s[4:7], 0 offen"""
TWO_LOOPS_ON = {
    "LDS": TWO_LOOPS.format(store="ds_write_b32 v2, v0", load="ds_read_b32 v3, v4"),
    "a buffer": TWO_LOOPS.format(store="buffer_store_dword v0, v2, s[0:3], 0 offen",
                                 load="buffer_load_dword v3, v4, s[0:3], 0 offen")}

# The usual way to fill a tile that is larger than its group, here with two arrays.
FILL_A_TILE = """
    s_mov_b32 m0, -1
    s_mov_bW mask20, EXEC
    v_mov_b32 v2, v0
again:
    v_mul_u32_u24 v3, 4, v2
    ds_write_b32 v3, v0
    ds_write_b32 v3, v2 offset:400
    v_add v2, 32, v2
    v_cmp_gt_u32 VCC, 100, v2
    s_and_bW EXEC, EXEC, VCC
    s_cbranch_execnz again
    s_mov_bW EXEC, mask20
    ds_read_b32 v3, v1 offset:388
    buffer_store_dword v3, v1, s[4:7], 0 offen"""

# A reload through the other V#, which a test lays over the first.
RELOAD_THROUGH_AN_ALIAS = """
    buffer_load_dword v2, v1, s[0:3], 0 offen glc
    v_add v2, 7, v0
    buffer_store_dword v2, v1, s[4:7], 0 offen glc
    wait_for_stores
    buffer_load_dword v3, v1, s[0:3], 0 offen glc
    buffer_store_dword v3, v1, s[4:7], 0 offen offset:1024"""

# Group n waits for flag n, adds the row before its own to its ids, and sets flag n + 1.
POLL_FOR_A_FLAG = """
    s_lshl_b32 s11, s10, 2
    s_lshl_b32 s12, s10, 8
wait:
    buffer_load_dword v2, off, s[0:3], s11 glc
    v_cmp_eq_u32 VCC, 0, v2
    s_cbranch_vccnz wait
    buffer_load_dword v3, v1, s[4:7], s12 offen glc
    v_add v3, v3, v0
    buffer_store_dword v3, v1, s[4:7], s12 offen offset:256 glc
    wait_for_stores
    s_barrier
    buffer_store_dword v2, off, s[0:3], s11 offset:4 glc"""

TAKE_THE_LOCK = """
    v_mov_b32 v4, 1
    v_mov_b32 v5, 0
    buffer_atomic_cmpswap v[4:5], off, s[0:3], 0 glc
    v_cmp_eq_u32 VCC, 0, v4"""

ADD_AND_UNLOCK = """
    buffer_load_dword v3, off, s[4:7], 0 glc
    v_add v3, v3, v0
    v_add v3, 1, v3
    buffer_store_dword v3, off, s[4:7], 0 glc
    wait_for_stores
    v_mov_b32 v4, 0
    buffer_atomic_swap v4, off, s[0:3], 0"""

ONE_LANE_LOCKS = f"""
    v_and_b32 v2, WAVE - 1, v0
    v_cmpx eq_u32, 0, v2
    s_cbranch_execz done
retry:
    {TAKE_THE_LOCK}
    s_cbranch_vccz retry
    {ADD_AND_UNLOCK}
done:"""

ALL_LANES_LOCK_IN_TURN = f"""
retry:
    {TAKE_THE_LOCK}
    s_andn2_bW mask20, EXEC, VCC
    s_and_bW EXEC, EXEC, VCC
    s_cbranch_execz missed
    {ADD_AND_UNLOCK}
missed:
    s_mov_bW EXEC, mask20
    s_cbranch_execnz retry"""

# A maximum by compare-and-swap: a lane fails only when another has succeeded.
RETRY_WITHOUT_A_LOCK = """
    v_mov_b32 v6, 0
retry:
    v_max_u32 v4, v6, v0
    v_mov_b32 v5, v6
    buffer_atomic_cmpswap v[4:5], off, s[4:7], 0 glc
    v_cmp_ne_u32 VCC, v6, v4
    v_mov_b32 v6, v4
    s_and_bW EXEC, EXEC, VCC
    s_cbranch_execnz retry"""

# Of 192 threads, those from 128 end at once, and those from 64 after the first barrier.
WAVES_END_EARLY = """
    s_mov_b32 m0, -1
    v_readfirstlane_b32 s11, v0
    ds_write_b32 v1, v0
    s_cmp_ge_u32 s11, 128
    s_cbranch_scc1 done
    s_waitcnt 0
    s_barrier
    v_xor_b32 v2, 256, v1
    ds_read_b32 v3, v2
    buffer_store_dword v3, v1, s[4:7], 0 offen
    s_cmp_ge_u32 s11, 64
    s_cbranch_scc1 done
    s_waitcnt 0
    s_barrier
    buffer_store_dword v3, v1, s[4:7], 0 offen offset:1024
done:"""

# The second wave ends at once. An SGPR that has a V# or the table's pointer across some barriers
# has a loaded number across another.
DESCRIPTORS_ACROSS_BARRIERS = """
    v_readfirstlane_b32 s11, v0
    s_cmp_ge_u32 s11, WAVE
    s_cbranch_scc1 done
    s_barrier
    s_load_dwordx4 s[12:15], s[8:9], 0
    .rept 12
    s_barrier
    .endr
    buffer_load_dword v2, v1, s[12:15], 0 offen
    v_readfirstlane_b32 s12, v2
    s_mov_b32 s8, s12
    s_barrier
    v_add v2, s8, v2
    v_add v2, s12, v2
    buffer_store_dword v2, v1, s[4:7], 0 offen
done:"""

BARRIER_WITH_NO_LANE_ON = """
    s_mov_b32 m0, -1
    ds_write_b32 v1, v0
    v_cmp_gt_u32 VCC, 70, v0
    s_and_saveexec_bW mask20, VCC
    s_waitcnt 0
    s_barrier
    s_mov_bW EXEC, mask20
    v_xor_b32 v2, 256, v1
    ds_read_b32 v3, v2
    buffer_store_dword v3, v1, s[4:7], 0 offen"""

# Put after a shader, this makes it cross lanes.
AND_CROSS_LANES = """
    s_mov_bW EXEC, -1
    v_readlane_b32 s20, v1, 5
    v_mov_b32 v2, s20
    buffer_store_dword v2, v1, s[4:7], 0 offen offset:3072"""
