// All of a tiny PS4 game's memory, from address 0x100000000. A dispatch makes the vertices of a
// disc. One draw shades it, and another adds a smaller one. Assemble it as docs/tools.md says.

.macro packet opcode, count
    .long (3 << 30) | ((\count - 1) << 16) | (\opcode << 8)
.endm
.macro set opcode, bank, register, values:vararg
    packet \opcode, ((.Lend\@ - .Lbody\@) / 4)
.Lbody\@:
    .long \register - \bank, \values
.Lend\@:
.endm
.macro set_sh register, values:vararg
    set 0x76, 0x2c00, \register, \values
.endm
.macro set_context register, values:vararg
    set 0x69, 0xa000, \register, \values
.endm
.macro set_code register, code
    set_sh \register, 0x1000000 + ((\code - memory) >> 8), 0
.endm
.macro set_vertex_buffer register
    set_sh \register, 0x8000, 8 << 16 | 1, 192, 0x27fac     // 192 pairs of floats at 0x100008000
.endm
.macro draw blue, radius, x, y
    packet 0x76, 2
    .long 0x2c0c - 0x2c00                                   // SPI_SHADER_USER_DATA_PS_0
    .float \blue
    packet 0x69, 5
    .long 0xa10f - 0xa000                                   // PA_CL_VPORT_XSCALE
    .float \radius, \x, \radius, \y
    packet 0x2d, 2                                          // DRAW_INDEX_AUTO
    .long 192, 2
.endm
.macro end_shader code, type, hash
    s_endpgm
.Lend\@:
    .ascii "OrbShdr\1"
    .long ((.Lend\@ - \code) << 8) | (\type << 2), 0, \hash, 0, 0
.endm

memory:
    .long (commands_end - commands) / 4
commands:
    set_code 0x2e0c, make_disc                              // COMPUTE_PGM_LO
    set_sh 0x2e12, 0x2c0041, 0x88                           // COMPUTE_PGM_RSRC1 and 2
    set_sh 0x2e07, 64, 1, 1                                 // COMPUTE_NUM_THREAD_X
    set_vertex_buffer 0x2e40                                // COMPUTE_USER_DATA_0
    packet 0x15, 4                                          // DISPATCH_DIRECT
    .long 3, 1, 1, 1
    packet 0x46, 1                                          // EVENT_WRITE: CS_PARTIAL_FLUSH
    .long 0x407

    set_code 0x2c48, place                                  // SPI_SHADER_PGM_LO_VS
    set_sh 0x2c4a, 0x2c0001, 0x8                            // SPI_SHADER_PGM_RSRC1_VS and 2
    set_vertex_buffer 0x2c4c                                // SPI_SHADER_USER_DATA_VS_0
    set_code 0x2c08, shade                                  // SPI_SHADER_PGM_LO_PS
    set_sh 0x2c0a, 0x2c0001, 0x2                            // SPI_SHADER_PGM_RSRC1_PS and 2
    set_context 0xa1b3, 2, 2                                // SPI_PS_INPUT_ENA and ADDR: the centre
    set_context 0xa1c3, 4, 0, 9                             // SPI_SHADER_POS, Z and COL_FORMAT
    set_context 0xa31c, 10 << 2                             // CB_COLOR0_INFO: 8_8_8_8
    set 0x79, 0xc000, 0xc242, 4                             // VGT_PRIMITIVE_TYPE: triangles
    set_context 0xa1e0, 0                                   // CB_BLEND0_CONTROL: off
    draw 0.25, 120, 128, 128
    set_context 0xa1e0, 1 << 30 | 0x101                     // the sum of both
    draw 0.5, 48, 80, 80
commands_end:

// Thread 3 * t + c makes corner c of triangle t. Corner 0 is the centre.
.p2align 8
make_disc:
    v_mad_u32_u24 v0, s4, 64, v0
    v_mul_u32_u24 v1, 0xaaab, v0
    v_lshrrev_b32 v1, 17, v1
    v_mad_i32_i24 v2, v1, -3, v0
    v_add_i32 v1, vcc, v1, v2
    v_cvt_f32_u32 v1, v1
    v_mul_f32 v1, 0.015625, v1                              // in turns
    v_cos_f32 v4, v1
    v_sin_f32 v5, v1
    v_cmp_ne_u32 vcc, 0, v2
    v_cndmask_b32 v4, 0, v4, vcc
    v_cndmask_b32 v5, 0, v5, vcc
    buffer_store_dwordx2 v[4:5], v0, s[0:3], 0 idxen
    end_shader make_disc, 4, 1

.p2align 8
place:
    buffer_load_dwordx2 v[0:1], v0, s[0:3], 0 idxen
    v_mov_b32 v2, 0
    v_mov_b32 v3, 1.0
    s_waitcnt vmcnt(0)
    exp pos0 v0, v1, v2, v3 done
    exp param0 v0, v1, v2, v3
    end_shader place, 1, 2

// Red grows to the right, and green downwards.
.p2align 8
shade:
    s_mov_b32 m0, s1
    v_interp_p1_f32 v2, v0, attr0.x
    v_interp_p2_f32 v2, v1, attr0.x
    v_interp_p1_f32 v3, v0, attr0.y
    v_interp_p2_f32 v3, v1, attr0.y
    v_mad_f32 v2, v2, 0.5, 0.5
    v_mad_f32 v3, v3, 0.5, 0.5
    v_mov_b32 v4, s0
    v_mov_b32 v5, 1.0
    exp mrt0 v2, v3, v4, v5 done vm
    end_shader shade, 0, 3
