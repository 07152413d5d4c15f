/* Sums over any axes; see sum_plan. Before this come
 *
 *     OPVET_FUNCTION reals term(reals x);                           zero for zero
 *     OPVET_FUNCTION reals finish(reals total, real reciprocal);    of the number of terms
 *
 * A sum of one segment goes straight to y. Else each segment's goes to `partial`, and `sum_partial`
 * adds those up. No atomics are used, so the order of additions depends on the shape alone. */

/* Turns each of `count` values into its sum over a team, whose threads are `step` apart in the
 * block, for the team's first member. Every thread of the block must call it. The values share one
 * tree: PoCL takes minutes to compile several loops with barriers in a row. */
OPVET_FUNCTION void team_sums(real *own, uint count, OPVET_IN_SHARED real *board, uint member,
                              uint team, uint step) {
#if THREADS > 1
    board += OPVET_THREAD;
    for (uint i = 0; i < count; i++) board[i * THREADS] = own[i];
    OPVET_BARRIER();
    for (uint reach = team / 2; reach > 0; reach /= 2) {
        if (member < reach)
            for (uint i = 0; i < count; i++)
                board[i * THREADS] = own[i] += board[i * THREADS + reach * step];
        OPVET_BARRIER();
    }
#endif
}

OPVET_FUNCTION real_pack all_lanes(real value) {
    real_pack pack;
    FOR_LANES(lane) pack.at[lane] = value;
    return pack;
}

OPVET_FUNCTION void add_terms(real_pack *totals, element_pack stored) {
    real_pack wide = widen(stored);
    FOR_PARTS(part) totals->parts[part] += term(wide.parts[part]);
}

OPVET_FUNCTION void deliver(OPVET_GLOBAL result *y, ulong count, real_pack totals,
                            real reciprocal) {
    FOR_PARTS(part) totals.parts[part] = finish(totals.parts[part], reciprocal);
    scatter(y, 1, count, narrow(totals));
}

/* Adds whole packs that lie `step` elements apart. Several loads are under way at once, since a
 * thread that waited for each would leave the memory idle. */
OPVET_FUNCTION void add_packs(real_pack *totals, OPVET_GLOBAL const element *x, ulong step,
                              uint count) {
    enum { AT_ONCE = 4 };
    _Pragma("unroll 1") for (; count >= AT_ONCE; count -= AT_ONCE, x += AT_ONCE * step) {
        element_pack stored[AT_ONCE];
        _Pragma("unroll") for (uint i = 0; i < AT_ONCE; i++) stored[i] = load_pack(x + i * step);
        _Pragma("unroll") for (uint i = 0; i < AT_ONCE; i++) add_terms(totals, stored[i]);
    }
    _Pragma("unroll 1") for (; count > 0; count--, x += step) add_terms(totals, load_pack(x));
}

/* The turns of a team's member, from term `next` to before `end` of one segment. */
OPVET_FUNCTION uint turns_of(const sum_plan *plan, ulong next, ulong end) {
    return next < end ? (uint)((end - next - 1) >> plan->team_shift) + 1 : 0;
}

/* Packs are counted from the start of x, so that all but a row's first and last are whole. */
OPVET_FUNCTION void add_row(real_pack *totals, OPVET_GLOBAL const element *x, const sum_plan *plan,
                            ulong start, ulong pack, ulong end, uint team) {
    if (plan->is_aligned && plan->width % LANES == 0) {
        add_packs(totals, x + start + pack * LANES, team * LANES, turns_of(plan, pack, end));
        return;
    }
    ulong stop = start + plan->width;
    for (ulong at = (start / LANES + pack) * LANES; pack < end; pack += team, at += team * LANES) {
        if (plan->is_aligned && at >= start && at + LANES <= stop)
            add_terms(totals, load_pack(x + at));
        else if (at < stop)
            add_terms(totals, gather(x, at, 1, at < start ? start - at : 0, stop - at));
    }
}

OPVET_FUNCTION real sum_of_rows(OPVET_GLOBAL const element *x, const sum_plan *plan, ulong task,
                                uint member, uint team) {
    ulong group = quotient(task, plan->segments), segment = task - group * plan->segments;
    ulong next = segment * plan->share + member;
    ulong end = lesser((segment + 1) * plan->share, plan->terms);
    long base = 0;
    nest_locate(&plan->groups, 0, group, 1, &base);
    real_pack totals = all_lanes(0);
    while (next < end) {
        ulong line = quotient(next, plan->packs), before = line * plan->packs;
        ulong line_end = lesser(before + plan->packs, end);
        long start = base;
        nest_locate(&plan->lines, 0, line, 1, &start);
        add_row(&totals, x, plan, start, next - before, line_end - before, team);
        next += (line_end - next + team - 1) & ~(ulong)(team - 1);
    }
    real total = 0;
    FOR_LANES(lane) total += totals.at[lane];
    return total;
}

/* The innermost axis is reduced. A team's threads are neighbours, and so are their loads. */
OPVET_KERNEL sum_rows(OPVET_GLOBAL result *y, OPVET_GLOBAL real *partial,
                      OPVET_GLOBAL const element *x, real reciprocal, const sum_plan plan) {
    OPVET_SHARED real board[THREADS];
    uint team = THREADS > 1 ? 1u << plan.team_shift : 1, member = OPVET_THREAD & (team - 1);
    ulong task = (OPVET_BLOCK * (ulong)THREADS + OPVET_THREAD) >> plan.team_shift;
    bool has_task = task < (ulong)plan.tasks;
    real total = has_task ? sum_of_rows(x, &plan, task, member, team) : 0;
    team_sums(&total, 1, board, member, team, 1);
    if (!has_task || member > 0) return;
    if (plan.segments > 1)
        partial[task] = total;
    else
        deliver(y + task, 1, all_lanes(total), reciprocal);
}

OPVET_FUNCTION real_pack sum_of_columns(OPVET_GLOBAL const element *x, const sum_plan *plan,
                                        long base, ulong count, ulong line, ulong end, uint team) {
    bool is_whole = plan->is_aligned && plan->width % LANES == 0;
    real_pack totals = all_lanes(0);
    if (is_whole && plan->lines.rank == 1) {
        ulong stride = plan->lines.strides[0][0];
        add_packs(&totals, x + base + line * stride, team * stride, turns_of(plan, line, end));
        return totals;
    }
    for (; line < end; line += team) {
        long start = base;
        nest_locate(&plan->lines, 0, line, 1, &start);
        if (is_whole)
            add_terms(&totals, load_pack(x + start));
        else
            add_terms(&totals, gather(x, start, 1, 0, count));
    }
    return totals;
}

/* The innermost axis is kept. A task is a pack of columns, and neighbouring threads have
 * neighbouring tasks. */
OPVET_KERNEL sum_columns(OPVET_GLOBAL result *y, OPVET_GLOBAL real *partial,
                         OPVET_GLOBAL const element *x, real reciprocal, const sum_plan plan) {
    OPVET_SHARED real board[THREADS * LANES];
    uint team = THREADS > 1 ? 1u << plan.team_shift : 1, teams = THREADS / team;
    uint member = OPVET_THREAD / teams;
    ulong task = OPVET_BLOCK * (ulong)teams + OPVET_THREAD % teams;
    bool has_task = task < (ulong)plan.tasks;
    ulong band = quotient(task, plan.packs), column = (task - band * plan.packs) * LANES;
    ulong group = quotient(band, plan.segments), segment = band - group * plan.segments;
    ulong count = plan.width - column, first = group * plan.width + column;
    ulong end = has_task ? lesser((segment + 1) * plan.share, plan.terms) : 0;
    long base = column;
    nest_locate(&plan.groups, 0, group, 1, &base);
    real_pack totals =
        sum_of_columns(x, &plan, base, count, segment * plan.share + member, end, team);
    team_sums(totals.at, LANES, board, member, team, teams);
    if (!has_task || member > 0) return;
    if (plan.segments > 1) {
        FOR_LANES(lane)
        if (lane < count) partial[(first + lane) * plan.segments + segment] = totals.at[lane];
    } else {
        deliver(y + first, count, totals, reciprocal);
    }
}

/* A team for each of `size` results. The inner loop keeps the chain of additions short. */
OPVET_KERNEL sum_partial(OPVET_GLOBAL result *y, OPVET_GLOBAL const real *partial, real reciprocal,
                         ulong size, ulong segments, ulong team_shift) {
    OPVET_SHARED real board[THREADS];
    uint team = THREADS > 1 ? 1u << team_shift : 1, member = OPVET_THREAD & (team - 1);
    ulong task = (OPVET_BLOCK * (ulong)THREADS + OPVET_THREAD) >> team_shift;
    real total = 0;
    for (ulong next = member; task < size && next < segments;) {
        real part = 0;
        for (ulong end = lesser(next + 1024 * team, segments); next < end; next += team)
            part += partial[task * segments + next];
        total += part;
    }
    team_sums(&total, 1, board, member, team, 1);
    if (task < size && member == 0) deliver(y + task, 1, all_lanes(total), reciprocal);
}
