// Every wave but the last of the last group waits for the next one's flag, which is the opposite
// of launch order. Groups have two waves, and dword 0 of the data holds the number of waves.
    s_buffer_load_dword s9, s[4:7], 0
    v_readfirstlane_b32 s10, v0
    s_lshr_b32 s10, s10, 6
    s_lshl_b32 s8, s8, 1
    s_add_u32 s8, s8, s10
    s_add_u32 s8, s8, 1
    s_lshl_b32 s10, s8, 2
    v_mov_b32 v1, 0
    s_cmp_eq_u32 s8, s9
    s_cbranch_scc1 go
wait:
    buffer_load_dword v1, off, s[4:7], s10 offset:4 glc
    v_cmp_eq_u32 vcc, 0, v1
    s_cbranch_vccnz wait
go:
    v_mad_u32_u24 v1, v1, 1, 1
    buffer_store_dword v1, off, s[4:7], s10

    // They now arrive last first, and must still count in launch order. The first sets the counter.
    s_mov_b32 m0, 0
    v_mov_b32 v1, 1
    s_cmp_eq_u32 s8, 1
    s_cbranch_scc0 count
    ds_ordered_count v2, v1 offset:0x1300 gds
    s_endpgm
count:
    ds_ordered_count v2, v1 offset:0x0300 gds
    buffer_store_dword v2, off, s[0:3], s10
    s_endpgm
