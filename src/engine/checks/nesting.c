/*
 * A mount inside another needs a mount point there: a directory for a directory, and a file for a
 * file. The runtime makes one if the outer mount is writable. If not, the container never starts,
 * unless the mount point is there already. tests/node/test_mounts.py tries this on a real node.
 */
#include "engine/checks/volumes.h"

#include "pod/containers.h"
#include "pod/defaults.h"
#include "pod/mount_path.h"

/* What the kubelet and the runtime mount into every container. */
static const char *const *const NODES_FILES =
    NAMES("/etc/hosts", "/etc/hostname", "/etc/resolv.conf", "/dev/termination-log");

/* Volumes whose files the kubelet writes. They are read-only, whatever a mount says. */
static const char *const *const PROJECTIONS =
    NAMES("configMap", "secret", "downwardAPI", "projected");

/* One of NODES_FILES has only a path, and a token that is yet to be mounted has no `mount`. */
struct mounted {
    struct text path;
    const struct slice *mount, *token_volume;
};

struct mounteds {
    VECTOR_FIELDS(struct mounted);
};

enum shape {
    SHAPE_UNKNOWN,
    SHAPE_FILE,
    SHAPE_DIRECTORY,
};

enum fate {
    STARTS,
    MAY_FAIL, /* it depends on what a volume holds */
    FAILS,
};

static struct mounted mounted_of(const struct slice *mount)
{
    return (struct mounted){slice_get_string(mount, "mountPath"), mount, NULL};
}

static const struct slice *mounted_volume(struct run *run, struct mounted mounted)
{
    return mounted.mount ? volume_of(run, mounted.mount) : mounted.token_volume;
}

static enum path_relation relate(struct run *run, struct text first, struct text second)
{
    return budget_spend(&run->budget, (first.length + second.length) / 8)
               ? relate_linked_paths(first, second)
               : PATHS_APART;
}

/* The server mounts the token again after us, into each container that has nothing at its path. */
static const struct slice *coming_token(struct run *run, const struct slice *container)
{
    if (charged_find(&run->budget, slice_get(container, "volumeMounts"), "mountPath",
                     text_of(TOKEN_PATH)))
        return NULL;
    CHARGED_EACH(volume, slice_get(run->spec, "volumes"), &run->budget, 2)
        if (text_starts_with(slice_get_string(volume, "name"), text_of(TOKEN_VOLUME_PREFIX)))
            return volume;
    return NULL;
}

static void add_related(struct run *run, struct mounteds *related, struct slices mounts,
                        struct mounted to)
{
    VECTOR_EACH(mount, &mounts) {
        struct mounted other = mounted_of(*mount);
        if (*mount != to.mount && relate(run, other.path, to.path) != PATHS_APART)
            VECTOR_PUSH(run->arena, related, other);
    }
}

/* What the container will have above and below this mount, or at its other spelling. */
static struct mounteds related_mounts(struct run *run, const struct slice *container,
                                      struct mounted to)
{
    struct slice *list = slice_get(container, "volumeMounts");
    struct text twin = linked_path(run->arena, to.path);
    struct mounteds related = {0};

    add_related(run, &related, list_find_nested(run->arena, &run->budget, list, to.path), to);
    if (twin.data) {
        add_related(run, &related, list_find_nested(run->arena, &run->budget, list, twin), to);
        add_related(run, &related,
                    list_find(run->arena, &run->budget, list,
                              &schemas[SCHEMA_Container_volumeMounts], twin),
                    to);
    }
    for (const char *const *file = NODES_FILES; *file; file++)
        if (relate_paths(text_of(*file), to.path) != PATHS_APART)
            VECTOR_PUSH(run->arena, &related, (struct mounted){.path = text_of(*file)});
    const struct slice *token = relate_linked_paths(text_of(TOKEN_PATH), to.path) != PATHS_APART
                                    ? coming_token(run, container)
                                    : NULL;
    if (token)
        VECTOR_PUSH(run->arena, &related, (struct mounted){text_of(TOKEN_PATH), NULL, token});
    return related;
}

/* The mount that this path's mount point is in, or NULL. Those further out don't matter to it. */
static const struct mounted *nearest_above(struct run *run, struct mounteds related,
                                           struct text path)
{
    const struct mounted *nearest = NULL;

    VECTOR_EACH(other, &related)
        if (relate(run, other->path, path) == FIRST_HOLDS_SECOND &&
            (!nearest || relate(run, nearest->path, other->path) == FIRST_HOLDS_SECOND))
            nearest = other;
    return nearest;
}

static bool shows_whole_volume(const struct slice *mount)
{
    struct text part = mount_sub_path(mount);

    return !next_segment(&part).data;
}

static bool has_item_under(struct run *run, const struct slice *source, struct text folder)
{
    CHARGED_EACH(item, slice_get(source, "items"), &run->budget, 2)
        if (relate(run, folder, slice_get_string(item, "path")) == FIRST_HOLDS_SECOND)
            return true;
    return false;
}

/* A key has no slash, so only the paths of `items` make folders. */
static bool projects_folder(struct run *run, const struct slice *volume, struct text path)
{
    CHARGED_EACH(source, slice_at(volume, "projected.sources"), &run->budget, 2)
        if (has_item_under(run, slice_first(source), path))
            return true;
    return has_item_under(run, slice_find(volume, volume_type(volume)), path);
}

static bool is_projection(const struct slice *volume)
{
    return volume && name_index(PROJECTIONS, volume_type(volume)) >= 0;
}

static enum shape shape_of(struct run *run, struct mounted mounted, const struct slice *volume)
{
    if (!volume)
        return mounted.mount ? SHAPE_UNKNOWN : SHAPE_FILE;
    if (is_host_file(volume))
        return SHAPE_FILE;
    if (shows_whole_volume(mounted.mount))
        return slice_get(volume, "hostPath") && !slice_string_at(volume, "hostPath.type").length
                   ? SHAPE_UNKNOWN
                   : SHAPE_DIRECTORY;
    if (!is_projection(volume))
        return SHAPE_UNKNOWN;
    return projects_folder(run, volume, mount_sub_path(mounted.mount)) ? SHAPE_DIRECTORY
                                                                       : SHAPE_FILE;
}

static bool says_read_only(const struct slice *mount_or_source)
{
    return slice_is_true(slice_get(mount_or_source, "readOnly"));
}

static bool is_read_only(const struct slice *mount, const struct slice *volume)
{
    return says_read_only(mount) || is_projection(volume) || slice_get(volume, "image") ||
           says_read_only(slice_find(volume, volume_type(volume)));
}

/* Nobody can write to it, and the kubelet makes no folder in it for a `subPath`. */
static bool stays_empty(struct run *run, const struct slice *volume)
{
    if (!volume || !text_is(volume_type(volume), "emptyDir"))
        return false;
    struct slices mounts = volume_uses(run, "volumeMounts", slice_get_string(volume, "name"));
    VECTOR_EACH(mount, &mounts)
        if (!says_read_only(*mount) || !shows_whole_volume(*mount))
            return false;
    return true;
}

/*
 * The kubelet makes a directory for each mount that is spelled as being inside a projection. It
 * does so for a file too, and even in the place of a key. Where the pod doesn't tell which of the
 * two the inner mount is, we go by what the outer one says of itself.
 */
static enum fate fate_in_projection(struct run *run, struct mounted outer, struct mounted inner)
{
    if (relate_paths(outer.path, inner.path) != FIRST_HOLDS_SECOND)
        return FAILS;
    enum shape shape = shape_of(run, inner, mounted_volume(run, inner));
    if (shape == SHAPE_UNKNOWN)
        return !outer.mount || says_read_only(outer.mount) ? MAY_FAIL : STARTS;
    return shape == SHAPE_FILE ? FAILS : STARTS;
}

static enum fate fate_of(struct run *run, struct mounted outer, struct mounted inner)
{
    const struct slice *volume = mounted_volume(run, outer);

    if (shape_of(run, outer, volume) == SHAPE_FILE)
        return FAILS;
    if (!is_read_only(outer.mount, volume))
        return STARTS;
    if (is_projection(volume) && shows_whole_volume(outer.mount))
        return fate_in_projection(run, outer, inner);
    /* In a folder of a projection, only an item can be mounted over. */
    if (is_projection(volume) &&
        shape_of(run, inner, mounted_volume(run, inner)) == SHAPE_DIRECTORY)
        return FAILS;
    return stays_empty(run, volume) ? FAILS : MAY_FAIL;
}

/* The mount that is being checked. */
struct subject {
    const struct turn *turn;
    const struct slice *container;
    struct mounted mounted;
    enum mount_change change;
};

static bool is_rules_own(const struct subject *subject, struct mounted other)
{
    return other.mount &&
           journal_is_rules_own(&subject->turn->run->journal, subject->turn->rule, other.mount);
}

/*
 * Whoever wrote both mounts knows what the outer one holds. A rule that brings them together
 * doesn't.
 */
static bool is_guesswork(const struct subject *subject, struct mounted outer, struct mounted inner)
{
    bool is_outer = outer.mount == subject->mounted.mount;
    struct mounted other = is_outer ? inner : outer;

    /* A read-only /etc of the node has the node's files. */
    if ((!other.mount && !other.token_volume) || is_rules_own(subject, other))
        return false;
    if (subject->change == MOUNT_HAS_NEW_VOLUME)
        return is_outer && subject->container->state != SLICE_ADDED;
    return subject->change != MOUNT_WITH_CONTAINER;
}

static const struct note *pair_conflict(const struct subject *subject, struct mounted outer,
                                        struct mounted inner)
{
    struct run *run = subject->turn->run;
    enum fate fate = fate_of(run, outer, inner);

    if (fate == STARTS || (fate == MAY_FAIL && !is_guesswork(subject, outer, inner)))
        return NULL;
    if (outer.mount == subject->mounted.mount) {
        const struct mounted *parent =
            nearest_above(run, related_mounts(run, subject->container, inner), inner.path);
        if (parent && parent->mount != outer.mount)
            return NULL;
    }
    bool is_file = shape_of(run, outer, mounted_volume(run, outer)) == SHAPE_FILE;
    return run_conflict(run, is_file ? REASON_PATH_TAKEN : REASON_READ_ONLY_PARENT,
                        "in container \"%.*s\", %.*s would be under the %s %.*s",
                        NAME_ARGS(container_name(subject->container)), NAME_ARGS(inner.path),
                        is_file ? "file" : "read-only mount", NAME_ARGS(outer.path));
}

/* One of two mounts at /run/x and /var/run/x would hide the other. */
static const struct note *twin_conflict(const struct subject *subject, struct mounted other)
{
    if (subject->change != MOUNT_WRITTEN || is_rules_own(subject, other) ||
        is_same_path(other.path, subject->mounted.path))
        return NULL;
    return run_conflict(subject->turn->run, REASON_PATH_TAKEN,
                        "container \"%.*s\" already has a mount at %.*s, which is %.*s",
                        NAME_ARGS(container_name(subject->container)), NAME_ARGS(other.path),
                        NAME_ARGS(subject->mounted.path));
}

/* It skipped a rule for any mount of another's above or below, if the outer one said readOnly. */
static bool stopped_first_release(const struct subject *subject, struct mounted other)
{
    enum path_relation relation = relate_paths(other.path, subject->mounted.path);

    if (subject->change != MOUNT_WRITTEN || !other.mount || is_rules_own(subject, other))
        return false;
    return (relation == FIRST_HOLDS_SECOND && says_read_only(other.mount)) ||
           (relation == SECOND_HOLDS_FIRST && says_read_only(subject->mounted.mount));
}

const struct note *nesting_conflict(const struct turn *turn, const struct slice *mount,
                                    enum mount_change change)
{
    struct run *run = turn->run;
    const struct subject subject = {turn, mount->parent->parent, mounted_of(mount), change};
    struct mounteds related = related_mounts(run, subject.container, subject.mounted);
    const struct mounted *parent = nearest_above(run, related, subject.mounted.path);

    if (parent)
        RETURN_CONFLICT(pair_conflict(&subject, *parent, subject.mounted));
    VECTOR_EACH(other, &related) {
        enum path_relation relation = relate(run, subject.mounted.path, other->path);
        if (relation == FIRST_HOLDS_SECOND)
            RETURN_CONFLICT(pair_conflict(&subject, subject.mounted, *other));
        else if (relation == PATHS_SAME)
            RETURN_CONFLICT(twin_conflict(&subject, *other));
        run->corrections.lifts_skip |= stopped_first_release(&subject, *other);
    }
    return NULL;
}
