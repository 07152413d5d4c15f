#include "plan/stand_in.h"

#include <string.h>

#include "model/tables.h"
#include "model/value.h"
#include "plan/entry.h"

enum {
    NEW_AXIS = -1,
    MOST_CHOICES = 16,         /* of the axes to keep */
    HIGHEST_RANK = 5,          /* that a stand-in is given */
    MOST_FILLED = 2048,        /* elements; past this a new axis has length 1 */
    MOST_MULTIPLIED = 1 << 14, /* past this a length is only rounded up to its grain */
};

/* What the inputs after the first do when it gains or loses axes. */
typedef enum following {
    FOLLOW_IF_ALIKE,  /* those of its rank do the same, as in a batch */
    FOLLOW_NOT,       /* as weights that a batch shares */
    FOLLOW_WITH_ONES, /* they broadcast along the new axes */
    FOLLOW_BARE,      /* the same, without leading ones */
    FOLLOWINGS,
} following;

/* Changes of length, in the order in which they are tried. */
static const struct graining {
    int32_t axes; /* from the last */
    bool multiplies;
} GRAININGS[] = {{0}, {1, true}, {1}, {OPVET_MAX_RANK, true}, {OPVET_MAX_RANK}};

/* One way to make a form over. */
typedef struct recipe {
    int32_t old_rank, rank;
    int32_t from[OPVET_MAX_RANK]; /* for each axis, the old one or NEW_AXIS */
    bool fills;                   /* new axes are longer than 1 */
    following others;
    struct graining grains;
} recipe;

typedef struct search {
    const taste *likes;
    form original;
    size_t turn;
    text *found;
} search;

static int32_t rank_of(const shapes *inputs) {
    int32_t rank = 0;
    for (int32_t i = 0; i < inputs->count; i++)
        if (inputs->each[i].rank > rank) rank = inputs->each[i].rank;
    return rank;
}

static size_t size_of(const shapes *inputs) {
    size_t size = 0;
    for (int32_t i = 0; i < inputs->count; i++) size = size_max(size, shape_size(&inputs->each[i]));
    return size;
}

bool taste_try(taste *likes, const char *entry) {
    form taken;
    cause ignored;
    if (!entry_is_taken(likes->bound, ENTRY_SWEPT, entry) ||
        !case_parse_form(entry, &taken, &ignored))
        return false;
    int32_t rank = rank_of(&taken.inputs);
    likes->ranks |= 1U << rank;
    for (int32_t i = 0; i < taken.inputs.count; i++) {
        const opvet_shape *shape = &taken.inputs.each[i];
        int64_t *grains = likes->grains[rank][i];
        for (int32_t back = 0; back < shape->rank; back++)
            grains[back] = (int64_t)common_divisor((size_t)grains[back],
                                                   (size_t)shape->dims[shape->rank - 1 - back]);
    }
    return true;
}

/* A shape of lower rank is aligned as for broadcasting. `size` is that of the largest input. */
static opvet_shape reshaped(const opvet_shape *old, const recipe *how, bool fills, size_t size) {
    opvet_shape made = {how->rank};
    int64_t next = 2;
    for (int32_t axis = 0; axis < how->rank; axis++) {
        int32_t from = how->from[axis] - (how->old_rank - old->rank);
        made.dims[axis] = from >= 0 ? old->dims[from] : 1;
        if (how->from[axis] != NEW_AXIS || !fills || size * (size_t)next > MOST_FILLED) continue;
        size *= (size_t)next;
        made.dims[axis] = next;
        next = 5 - next;
    }
    return made;
}

static void change_rank(const subject *bound, const recipe *how, shapes *inputs) {
    size_t size = size_of(inputs);
    for (int32_t i = 0; i < inputs->count; i++) {
        opvet_shape *shape = &inputs->each[i];
        bool leads = shape->rank == how->old_rank && (i == 0 || how->others == FOLLOW_IF_ALIKE);
        bool is_absent = bound->op->inputs[i].is_optional && shape_equal(shape, &ABSENT);
        if (is_absent || (!leads && how->others < FOLLOW_WITH_ONES)) continue;
        *shape = reshaped(shape, how, leads && how->fills, size);
        while (!leads && how->others == FOLLOW_BARE && shape->rank && shape->dims[0] == 1)
            memmove(shape->dims, shape->dims + 1, (size_t)--shape->rank * sizeof *shape->dims);
    }
}

static void move_axes(const subject *bound, const recipe *how, form *made) {
    for (int32_t i = 0, at; i < made->attribute_count; i++) {
        const opvet_value old = made->attributes[i];
        cause ignored;
        if (old.kind != OPVET_VALUE_INTEGER || old.integer < 0 ||
            !subject_find_attribute(bound, made->names[i], &at, &ignored) ||
            !tables_is_axis(&bound->op->attributes[at]))
            continue;
        for (int32_t axis = 0; axis < how->rank; axis++)
            if (how->from[axis] == old.integer) made->attributes[i] = value_of_integer(axis);
    }
}

/* False if nothing changes, or the inputs grow too much. */
static bool apply_grains(const taste *likes, const recipe *how, shapes *inputs) {
    size_t most =
        how->grains.multiplies ? MOST_MULTIPLIED : 4 * size_max(size_of(inputs), MOST_MULTIPLIED);
    bool changes = false;
    for (int32_t i = 0; i < inputs->count; i++) {
        opvet_shape *shape = &inputs->each[i];
        for (int32_t back = 0; back < shape->rank && back < how->grains.axes; back++) {
            int64_t *length = &shape->dims[shape->rank - 1 - back];
            int64_t grain = likes->grains[how->rank][i][back];
            if (!grain || *length % grain == 0) continue;
            *length = (how->grains.multiplies ? *length : *length / grain + 1) * grain;
            changes = true;
            if (shape_size(shape) > most) return false;
        }
    }
    return changes;
}

static bool try_recipe(const search *self, const recipe *how) {
    const subject *bound = self->likes->bound;
    form made = self->original;
    if (how->rank != how->old_rank) {
        change_rank(bound, how, &made.inputs);
        move_axes(bound, how, &made);
    }
    if (how->grains.axes && !apply_grains(self->likes, how, &made.inputs)) return false;
    text_truncate(self->found, 0);
    case_write_entry(&made, self->found);
    return entry_is_taken(bound, ENTRY_SWEPT, self->found->data);
}

/* `chosen` has a bit for each axis of the higher rank that the lower has too. */
static void map_axes(uint32_t chosen, recipe *how) {
    for (int32_t axis = 0; axis < how->rank; axis++) how->from[axis] = NEW_AXIS;
    for (int32_t high = 0, low = 0; chosen >> high; high++) {
        if (!(chosen >> high & 1)) continue;
        if (how->rank > how->old_rank)
            how->from[high] = low++;
        else
            how->from[low++] = high;
    }
}

/* An entry is there for its longest axis, so that one stays; as the last, it stays last. But the
 * short lengths of rank 1 go to each axis in turn. */
static bool keeps_the_point(const opvet_shape *first, const recipe *how) {
    int32_t longest = first->rank - 1;
    for (int32_t axis = longest; axis-- > 0;)
        if (first->dims[axis] > first->dims[longest]) longest = axis;
    if (first->rank != how->old_rank || !first->rank) return true;
    bool stays_last = longest == first->rank - 1 && (longest > 0 || first->dims[0] > MOST_FILLED);
    for (int32_t axis = stays_last ? how->rank - 1 : 0; axis < how->rank; axis++)
        if (how->from[axis] == longest) return true;
    return false;
}

static bool try_rank(const search *self, recipe how) {
    const shapes *inputs = &self->original.inputs;
    if (how.rank == how.old_rank) return how.grains.axes && try_recipe(self, &how);
    bool rises = how.rank > how.old_rank;
    uint32_t choices[MOST_CHOICES];
    size_t count = 0, followings = inputs->count > 1 ? FOLLOWINGS : 1;
    for (uint32_t chosen = 0; chosen < 1U << (rises ? how.rank : how.old_rank); chosen++)
        if (count < MOST_CHOICES && __builtin_popcount(chosen) == (rises ? how.old_rank : how.rank))
            choices[count++] = chosen;
    for (size_t i = 0; i < count * followings * (1 + rises); i++) {
        map_axes(choices[(i + self->turn) % count], &how);
        how.others = (following)((i / count + self->turn / count) % followings);
        how.fills = i < count * followings;
        if (keeps_the_point(&inputs->each[0], &how) && try_recipe(self, &how)) return true;
    }
    return false;
}

bool stand_in_find(const taste *likes, const char *entry, size_t turn, text *found) {
    search self = {likes, .turn = turn, .found = found};
    cause ignored;
    if (!case_parse_form(entry, &self.original, &ignored)) return false;
    int32_t own = rank_of(&self.original.inputs);
    uint32_t ranks = likes->ranks >> own & 1 ? 1U << own : likes->ranks ? likes->ranks : ~0U;
    for (size_t i = 0; i < COUNT_OF(GRAININGS); i++)
        for (int32_t rank = 1; rank <= HIGHEST_RANK; rank++)
            if (ranks >> rank & 1 && try_rank(&self, (recipe){own, rank, .grains = GRAININGS[i]}))
                return true;
    return false;
}
