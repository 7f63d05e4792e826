/* Classifies components as solids or sheets by the surface winding number: the mean of the winding numbers just in
 * front of and behind the surface. It is 1/2 on a closed outward-facing surface, -1/2 on an inverted one, and 0 on a
 * plane.
 *
 * A component with a large positive value in isolation is a solid. A flat or concave one is a fragment of a solid if
 * the rest of the mesh brings its value to about 1/2, as for a lid or one piece of a cracked surface, and otherwise a
 * sheet. An almost closed, inward-facing one is a cavity if it lies in a solid, and a room, which is a sheet, if it
 * contains something or has both an opening and a floor. Only what remains is flipped against the file's winding. */
#include "bakers/sdf/classify.h"

#include "bakers/sdf/bvh.h"
#include "bakers/sdf/measure.h"
#include "bakers/sdf/query_kernels.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "math/scalar.h"
#include "simd/dispatch.h"

#include <stdlib.h>
#include <string.h>

constexpr float MIN_ENCLOSURE = 0.15F;    /* A hemisphere scores about 0.2, and a bent leaf under 0.1. */
constexpr float CLOSED_ENCLOSURE = 0.42F; /* A sphere that lacks a sixth of its area. */
constexpr float FRAGMENT_TOLERANCE = 0.27F;
constexpr float MIN_FLOOR_FRACTION = 0.08F; /* Of a room's area. */
constexpr float OPENING_RATIO = 2.5F;
constexpr int COMPONENTS_PER_TASK = 64;
constexpr int MAX_CONTAINMENT_TESTS = 32; /* Per component. */

/* A SHEET is a rejected fragment. A FIXED_SHEET is a room or an open two-sided surface, and is never reconsidered. */
typedef enum component_class { SOLID, INWARD_SHELL, FRAGMENT, FIXED_SHEET, SHEET } component_class;

typedef struct component_info {
    component_measures measures;
    component_class kind;
    float scene_winding; /* A fragment's mean surface winding number in the last iteration. */
    bool is_outlier;     /* Whether that iteration found the fragment not to be part of a solid. */
    bool is_enclosed;    /* Whether an inward shell may lie in a solid. */
    bool is_flipped;
} component_info;

/* One sample point of a component that is evidence of a room around it. */
typedef struct content_sample {
    bake_vec3 point;
    uint32_t component;
} content_sample;

typedef struct classifier_state classifier_state;
typedef void classify_fn(const classifier_state *classifier, uint32_t index);

struct classifier_state {
    const distance_bvh *bvh;
    const mesh_components *components;
    bake_sdf_inward inward;
    simd_target simd;
    const bake_run *run;
    bake_error *error;
    uint32_t *triangles; /* As components->triangles, but with BVH triangle indices. */
    int8_t *weights;     /* The weights that `bvh` has: components->weights, or 0 for inactive classes. */
    component_info *infos;
    content_sample *contents; /* Sorted by x. */
    uint32_t content_count;
    bool accepts_inward_fragments;
    classify_fn *classify;
};

/* Sets of component classes, for select_classes. */
constexpr unsigned OUTWARD_CLASSES = 1U << SOLID | 1U << FRAGMENT;
constexpr unsigned BOUNDARY_CLASSES = OUTWARD_CLASSES | 1U << INWARD_SHELL;

static uint32_t count_class(const classifier_state *classifier, component_class kind) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < classifier->components->count; i++) count += classifier->infos[i].kind == kind;
    return count;
}

/* Makes only the components in `classes` contribute to the BVH's winding numbers. */
static void select_classes(const classifier_state *classifier, unsigned classes) {
    const mesh_components *components = classifier->components;
    bool has_changed = false;
    for (uint32_t index = 0; index < components->count; index++) {
        const component_info *info = &classifier->infos[index];
        const int factor = (int)(classes >> info->kind & 1) * (info->is_flipped ? -1 : 1);
        const uint32_t *triangles = components->triangles + components->items[index].first;
        if (classifier->weights[triangles[0]] == components->weights[triangles[0]] * factor) continue;
        for (uint32_t i = 0; i < components->items[index].count; i++)
            classifier->weights[triangles[i]] = (int8_t)(components->weights[triangles[i]] * factor);
        has_changed = true;
    }
    if (has_changed) set_bvh_weights(classifier->bvh, classifier->weights);
}

static bake_status classify_task(void *user, size_t item, uint32_t, bake_error *) {
    const classifier_state *classifier = user;
    for (size_t i = item * COMPONENTS_PER_TASK;
         i < (item + 1) * COMPONENTS_PER_TASK && i < classifier->components->count; i++)
        classifier->classify(classifier, (uint32_t)i);
    return BAKE_OK;
}

static bake_status classify_all(classifier_state *classifier, classify_fn *classify) {
    classifier->classify = classify;
    return parallel_for(classifier->run, nullptr, divide_round_up(classifier->components->count, COMPONENTS_PER_TASK),
                        classify_task, classifier, classifier->error);
}

static void compute_scene_windings(const classifier_state *classifier, const component_info *info, float *windings) {
    get_query_kernels(classifier->simd)
        ->query_windings(classifier->bvh, &info->measures.points, OPENING_RATIO, windings);
}

static void classify_in_isolation(const classifier_state *classifier, uint32_t index) {
    const mesh_component *component = &classifier->components->items[index];
    component_info *info = &classifier->infos[index];
    info->measures = measure_component(classifier->simd, classifier->bvh, classifier->triangles + component->first,
                                       component->count);
    const float enclosure = info->measures.enclosure,
                threshold = component->is_open && classifier->inward != BAKE_SDF_INWARD_SOLID ? CLOSED_ENCLOSURE
                                                                                              : MIN_ENCLOSURE;
    if (!component->is_oriented) {
        info->kind = fabsf(enclosure) > threshold ? SOLID : FIXED_SHEET;
        info->is_flipped = enclosure < 0;
    } else if (enclosure > MIN_ENCLOSURE) {
        info->kind = SOLID;
    } else {
        info->kind = enclosure < -threshold ? INWARD_SHELL : FRAGMENT;
    }
}

/* Whether the surface winding number of the selected classes, times `sign`, exceeds `threshold`. An open component may
 * share its cavity with others, as the walls of a courtyard do, so its mean is used. */
static bool exceeds_winding(const classifier_state *classifier, uint32_t index, float sign, float threshold) {
    float windings[POINT_PACKET_SIZE];
    compute_scene_windings(classifier, &classifier->infos[index], windings);
    if (classifier->components->items[index].is_open) return sign * compute_mean_winding(windings) > threshold;
    for (int lane = 0; lane < POINT_PACKET_SIZE; lane += 2)
        if (sign * (windings[lane] + windings[lane + 1]) / 2 <= threshold) return false;
    return true;
}

static void classify_as_enclosed(const classifier_state *classifier, uint32_t index) {
    component_info *info = &classifier->infos[index];
    if (info->kind == INWARD_SHELL) info->is_enclosed |= exceeds_winding(classifier, index, 1, 0.5F + MIN_ENCLOSURE);
}

static int compare_content_samples(const void *left, const void *right) {
    const content_sample *a = left, *b = right;
    if (a->point.x != b->point.x) return a->point.x < b->point.x ? -1 : 1;
    return (a->component > b->component) - (a->component < b->component);
}

static void collect_content_samples(classifier_state *classifier) {
    for (uint32_t i = 0; i < classifier->components->count; i++) {
        /* Other inward-facing components suggest that the whole model is inverted. */
        if (classifier->components->items[i].is_oriented && classifier->infos[i].measures.enclosure < -MIN_ENCLOSURE)
            continue;
        const point_packet *points = &classifier->infos[i].measures.points;
        bake_vec3 sum = {};
        for (int lane = 0; lane < POINT_PACKET_SIZE; lane++)
            sum = bake_add(sum, bake_v3(points->x[lane], points->y[lane], points->z[lane]));
        classifier->contents[classifier->content_count++] =
            (content_sample){bake_scale(sum, 1.0F / POINT_PACKET_SIZE), i};
    }
    qsort(classifier->contents, classifier->content_count, sizeof *classifier->contents, compare_content_samples);
}

/* Returns the first content sample whose x is at least `min_x`. */
static const content_sample *find_first_content(const classifier_state *classifier, float min_x) {
    uint32_t low = 0, high = classifier->content_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (classifier->contents[middle].point.x < min_x)
            low = middle + 1;
        else
            high = middle;
    }
    return classifier->contents + low;
}

/* Whether component `index` contains most of another one. */
static bool has_contents(const classifier_state *classifier, uint32_t index) {
    const mesh_component *component = &classifier->components->items[index];
    const uint32_t *triangles = classifier->triangles + component->first;
    const bake_box bounds = compute_component_bounds(classifier->bvh, triangles, component->count);
    const content_sample *end = classifier->contents + classifier->content_count;
    int test_count = 0;
    for (const content_sample *sample = find_first_content(classifier, bounds.low.x);
         sample < end && sample->point.x <= bounds.high.x && test_count < MAX_CONTAINMENT_TESTS; sample++) {
        const component_measures *other = &classifier->infos[sample->component].measures;
        if (sample->component == index ||
            bake_largest(bake_max(bake_sub(bounds.low, sample->point), bake_sub(sample->point, bounds.high))) > 0)
            continue;
        if (!component->is_oriented && fabsf(other->enclosure) < MIN_ENCLOSURE) continue; /* An interior face. */
        float windings[POINT_PACKET_SIZE];
        get_query_kernels(classifier->simd)
            ->sum_triangle_windings(classifier->bvh, triangles, component->count, &other->points, windings);
        int inside_count = 0;
        for (int lane = 0; lane < POINT_PACKET_SIZE; lane++) inside_count += fabsf(windings[lane]) > 0.5F;
        if (8 * inside_count >= 5 * POINT_PACKET_SIZE) return true;
        test_count++;
    }
    return false;
}

static bool has_floor(const component_measures *measures) {
    return (measures->enclosure < 0 ? measures->upward_area : measures->downward_area) >
           MIN_FLOOR_FRACTION * measures->area;
}

static void classify_as_room(const classifier_state *classifier, uint32_t index) {
    const mesh_component *component = &classifier->components->items[index];
    component_info *info = &classifier->infos[index];
    bool is_room = false;
    if (info->kind == INWARD_SHELL && !info->is_enclosed)
        is_room = classifier->inward == BAKE_SDF_INWARD_ROOM || (component->is_open && has_floor(&info->measures)) ||
                  has_contents(classifier, index);
    else if (info->kind == SOLID && !component->is_oriented)
        is_room = has_floor(&info->measures) && has_contents(classifier, index);
    if (is_room) info->kind = FIXED_SHEET;
}

/* A ground plane can hide the solid around a cavity, and a cracked solid consists of fragments, so the enclosure test
 * runs without and with the fragments. */
static bake_status find_rooms(classifier_state *classifier) {
    if (count_class(classifier, INWARD_SHELL)) {
        select_classes(classifier, 1U << SOLID);
        TRY(classify_all(classifier, classify_as_enclosed));
        select_classes(classifier, OUTWARD_CLASSES);
        TRY(classify_all(classifier, classify_as_enclosed));
    }
    select_classes(classifier, BOUNDARY_CLASSES);
    collect_content_samples(classifier);
    return classify_all(classifier, classify_as_room);
}

static void classify_fragment(const classifier_state *classifier, uint32_t index) {
    component_info *info = &classifier->infos[index];
    if (info->kind != FRAGMENT) return;
    float windings[POINT_PACKET_SIZE];
    compute_scene_windings(classifier, info, windings);
    info->scene_winding = compute_mean_winding(windings);
    const float expected = info->scene_winding < 0 && classifier->accepts_inward_fragments ? -0.5F : 0.5F;
    int inlier_count = 0;
    for (int lane = 0; lane < POINT_PACKET_SIZE; lane += 2)
        inlier_count += fabsf((windings[lane] + windings[lane + 1]) / 2 - expected) < FRAGMENT_TOLERANCE;
    info->is_outlier = 4 * inlier_count < 3 * SURFACE_SAMPLE_COUNT;
}

/* Reclassifies the largest outliers as sheets first, because a ground plane shifts the winding number of everything on
 * it by 1/2. The area threshold halves each round, which bounds the round count. */
static bake_status drop_outliers(classifier_state *classifier) {
    const component_info *end = classifier->infos + classifier->components->count;
    for (int round = 0;; round++) {
        select_classes(classifier, BOUNDARY_CLASSES);
        TRY(classify_all(classifier, classify_fragment));
        float max_area = -1;
        for (const component_info *info = classifier->infos; info < end; info++)
            if (info->kind == FRAGMENT && info->is_outlier) max_area = bake_maxf(max_area, info->measures.area);
        if (max_area < 0) return BAKE_OK;
        for (component_info *info = classifier->infos; info < end; info++)
            if (info->kind == FRAGMENT && info->is_outlier && info->measures.area >= ldexpf(max_area, -2 - round))
                info->kind = SHEET;
    }
}

static bool is_inward_fragment(const component_info *info) {
    return info->kind == FRAGMENT && info->scene_winding < 0;
}

/* Whether the inward fragments together form an almost closed shell, with no floor and no solid inside. */
static bool is_inverted_solid(const classifier_state *classifier) {
    double area = 0, floor_area = 0, winding = 0;
    for (uint32_t i = 0; i < classifier->components->count; i++) {
        const component_info *info = &classifier->infos[i];
        if (!is_inward_fragment(info)) continue;
        area += info->measures.area;
        floor_area += info->measures.upward_area;
        winding += info->measures.area * info->scene_winding;
    }
    if (winding >= -CLOSED_ENCLOSURE * area || floor_area > MIN_FLOOR_FRACTION * area) return false;
    for (uint32_t i = 0; i < classifier->components->count; i++)
        if (classifier->infos[i].kind == SOLID && exceeds_winding(classifier, i, -1, MIN_ENCLOSURE)) return false;
    return true;
}

static bake_status find_sheets(classifier_state *classifier) {
    if (classifier->inward != BAKE_SDF_INWARD_ROOM) {
        classifier->accepts_inward_fragments = true;
        TRY(drop_outliers(classifier));
        if (classifier->inward == BAKE_SDF_INWARD_SOLID || is_inverted_solid(classifier)) return BAKE_OK;
        for (uint32_t i = 0; i < classifier->components->count; i++)
            if (classifier->infos[i].kind == SHEET) classifier->infos[i].kind = FRAGMENT;
    }
    classifier->accepts_inward_fragments = false;
    return drop_outliers(classifier);
}

/* A cavity keeps the winding of the solid around it, and is flipped only if that solid is. */
static void choose_orientation(const classifier_state *classifier, uint32_t index) {
    component_info *info = &classifier->infos[index];
    if (info->kind == FRAGMENT) {
        info->is_flipped = is_inward_fragment(info);
    } else if (info->kind == INWARD_SHELL && !exceeds_winding(classifier, index, 1, MIN_ENCLOSURE)) {
        info->is_flipped = true;
        if (classifier->inward == BAKE_SDF_INWARD_ROOM) info->kind = FIXED_SHEET;
    } else if (info->kind == SOLID && classifier->inward == BAKE_SDF_INWARD_SOLID) {
        info->is_flipped ^= exceeds_winding(classifier, index, -1, MIN_ENCLOSURE);
    }
}

static void write_report(const classifier_state *classifier, bake_sdf_report *report) {
    const mesh_components *components = classifier->components;
    *report = (bake_sdf_report){.open_edge_count = components->open_edge_count,
                                .duplicate_count = components->duplicate_count,
                                .sheet_count = count_class(classifier, FIXED_SHEET) + count_class(classifier, SHEET)};
    for (uint32_t i = 0; i < classifier->bvh->triangle_count; i++)
        report->turned_count += classifier->weights[i] * components->multiplicities[i] < 0;
    bool has_inward_fragments = false;
    for (const component_info *info = classifier->infos; info < classifier->infos + components->count; info++) {
        report->filled_count += info->kind == INWARD_SHELL && info->is_flipped;
        has_inward_fragments |= is_inward_fragment(info);
    }
    if (report->filled_count == 0) report->filled_count = has_inward_fragments;
}

static bake_status run_classification(classifier_state *classifier, bake_sdf_report *report) {
    select_classes(classifier, BOUNDARY_CLASSES);
    TRY(classify_all(classifier, classify_in_isolation));
    if (classifier->inward != BAKE_SDF_INWARD_SOLID) TRY(find_rooms(classifier));
    TRY(find_sheets(classifier));
    TRY(classify_all(classifier, choose_orientation));
    select_classes(classifier, BOUNDARY_CLASSES);
    write_report(classifier, report);
    memcpy(classifier->components->weights, classifier->weights, classifier->bvh->triangle_count);
    return BAKE_OK;
}

bake_status classify_components(const distance_bvh *bvh, const mesh_components *components, bake_sdf_inward inward,
                                const bake_run *run, bake_sdf_report *report, bake_error *error) {
    uint32_t *bvh_indices = allocate_array(bvh->triangle_count, sizeof *bvh_indices);
    classifier_state classifier = {.bvh = bvh,
                                   .components = components,
                                   .inward = inward,
                                   .simd = select_simd_target(run),
                                   .run = run,
                                   .error = error,
                                   .triangles = allocate_array(bvh->triangle_count, sizeof(uint32_t)),
                                   .weights = allocate_array(bvh->triangle_count, sizeof(int8_t)),
                                   .infos = allocate_array(components->count, sizeof(component_info)),
                                   .contents = allocate_array(components->count, sizeof(content_sample))};
    bake_status status = BAKE_OK;
    if (bvh_indices && classifier.triangles && classifier.weights && classifier.infos && classifier.contents) {
        for (uint32_t i = 0; i < bvh->triangle_count; i++) bvh_indices[bvh->source_indices[i]] = i;
        for (uint32_t i = 0; i < bvh->triangle_count; i++)
            classifier.triangles[i] = bvh_indices[components->triangles[i]];
        status = run_classification(&classifier, report);
    } else {
        status = set_memory_error(error);
    }
    free(bvh_indices);
    free(classifier.triangles);
    free(classifier.weights);
    free(classifier.infos);
    free(classifier.contents);
    return status;
}
