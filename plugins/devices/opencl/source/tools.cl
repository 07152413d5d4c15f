/* The device's own kernels. */

/* Local memory keeps what the last work-group left in it, which is too often zeros. */
kernel void soil(local volatile uint *memory, uint words, uint junk) {
    for (uint i = get_local_id(0); i < words; i += get_local_size(0)) memory[i] = junk;
}
