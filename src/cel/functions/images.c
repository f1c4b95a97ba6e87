/* image() and its methods, which Kubernetes lacks. */
#include "cel/functions/function.h"

enum {
    STEPS_TO_PARSE = 20,
    STEPS_FOR_A_CHARACTER = 2,
};

enum part {
    PART_REGISTRY,
    PART_REPOSITORY,
    PART_TAG,
    PART_DIGEST,
};

static struct text full_form(struct cel_evaluation *evaluation, const struct image *parts)
{
    AUTO(buffer) out = {0};

    buffer_add_text(&out, image_name(evaluation->arena, parts));
    buffer_add(&out, parts->tag.length ? ":" : "");
    buffer_add_text(&out, parts->tag);
    buffer_add(&out, parts->digest.length ? "@" : "");
    buffer_add_text(&out, parts->digest);
    return arena_copy(evaluation->arena, buffer_text(&out));
}

static struct cel_value image(struct cel_evaluation *evaluation, const struct cel_call *call)
{
    struct text reference = cel_text(call->operands[0]);
    struct cel_image *parsed = CEL_NEW(evaluation, cel_image, 1);

    if (!parsed ||
        !cel_spend(evaluation, STEPS_TO_PARSE + reference.length * STEPS_FOR_A_CHARACTER))
        return cel_over_budget();
    if (!image_parse(evaluation->arena, reference, &parsed->parts))
        return cel_fail(evaluation, "%s is not a reference to an image, such as nginx:1.27",
                        cel_shown(evaluation, call->operands[0]));
    parsed->full = full_form(evaluation, &parsed->parts);
    /* There it is in lowercase. */
    parsed->parts.registry.data = parsed->full.data;
    return (struct cel_value){CEL_IMAGE, .image = parsed};
}

static struct cel_value part(UNUSED struct cel_evaluation *evaluation, const struct cel_call *call)
{
    const struct image *parts = &call->operands[0].image->parts;
    const struct text texts[] = {
        [PART_REGISTRY] = parts->registry,
        [PART_REPOSITORY] = parts->repository,
        [PART_TAG] = parts->tag,
        [PART_DIGEST] = parts->digest,
    };

    return cel_string(texts[call->variant]);
}

const struct cel_overload cel_image_functions[] = {
    FUNCTION("image", (STRING), IMAGE, image, .is_folded = true),
    METHOD("registry", (IMAGE), STRING, part, .variant = PART_REGISTRY),
    METHOD("repository", (IMAGE), STRING, part, .variant = PART_REPOSITORY),
    METHOD("tag", (IMAGE), STRING, part, .variant = PART_TAG),
    METHOD("digest", (IMAGE), STRING, part, .variant = PART_DIGEST),
    {0},
};
