/* Goes between reorder.cl and a user's source. instrument.c calls `opvet_note` at each access, and
 * gives `opvet_tell` its body, since OpenCL C can't call through a pointer. The launch's global
 * offset is the address of the host's `monitor`, which starts with the function to call. With
 * OPVET_SAMPLES only the last group reports, where a kernel's edges are. */
#define OPVET_LAST_GROUP(axis) (get_num_groups(axis) - 1)

void opvet_tell(ulong, ulong, ulong, ulong, ulong, ulong);

void opvet_note(ulong opvet_who, ulong opvet_site, ulong opvet_address, ulong opvet_object) {
#ifdef OPVET_SAMPLES
    if (opvet_who >> 16 != OPVET_LINEAR(OPVET_LAST_GROUP, get_num_groups)) return;
#endif
    opvet_tell(*(global const ulong *)get_global_offset(0), get_global_offset(0), opvet_who,
               opvet_site, opvet_address, opvet_object);
}

/* The group's number, and the work-item's in the low 16 bits. It is called once. */
ulong opvet_identify(void) {
    return (ulong)OPVET_LINEAR(get_group_id, get_num_groups) << 16 | get_local_linear_id();
}

#undef get_global_offset
#define get_global_offset(axis) ((size_t)0)
