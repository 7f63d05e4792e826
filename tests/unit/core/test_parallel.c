#include "core/parallel.h"
#include "core/status.h"
#include "support.h"

#include <stdatomic.h>
#include <threads.h>

constexpr int ITEM_COUNT = 500;

typedef struct visit_log {
    uint32_t worker_count;
    atomic_int counts[ITEM_COUNT], invalid_worker_count;
} visit_log;

static bake_status record_visit(void *user, size_t item, uint32_t worker, bake_error *error) {
    visit_log *visits = user;
    visits->counts[item]++;
    visits->invalid_worker_count += worker >= visits->worker_count;
    /* Sleeps so that every thread is scheduled. */
    return thrd_sleep(&(struct timespec){.tv_nsec = 100000}, nullptr) == 0 ? BAKE_OK : set_memory_error(error);
}

TEST(each_item_runs_once_with_a_valid_worker_index) {
    for (uint32_t thread_count = 0; thread_count <= 5; thread_count++) {
        const bake_run run = {.thread_count = thread_count};
        visit_log visits = {.worker_count = get_worker_count(&run)};
        assert_ok(parallel_for(&run, nullptr, ITEM_COUNT, record_visit, &visits, nullptr));
        assert_int_equal(visits.invalid_worker_count, 0);
        for (size_t item = 0; item < ITEM_COUNT; item++) assert_int_equal(visits.counts[item], 1);
    }
}

constexpr size_t LOWEST_FAILED_ITEM = 40;
constexpr size_t FAILED_ITEM_COUNT = 3;

/* FAILED_ITEM_COUNT consecutive items fail. With several threads they run concurrently and return in a fixed order. */
typedef struct failure_schedule {
    bool is_concurrent;
    size_t lowest_item_rank; /* The number of failures that return before that of LOWEST_FAILED_ITEM. */
    atomic_size_t started_count, returned_count;
} failure_schedule;

static void sleep_milliseconds(long milliseconds) {
    thrd_sleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, nullptr);
}

/* Times out after about 10 seconds; the test's assertion on returned_count then reports the failure. */
static void wait_until_at_least(const atomic_size_t *counter, size_t minimum) {
    for (int i = 0; i < 10000 && *counter < minimum; i++) sleep_milliseconds(1);
}

static bake_status fail_on_schedule(void *user, size_t item, uint32_t, bake_error *error) {
    failure_schedule *schedule = user;
    if (item < LOWEST_FAILED_ITEM || item >= LOWEST_FAILED_ITEM + FAILED_ITEM_COUNT) return BAKE_OK;
    schedule->started_count++;
    if (schedule->is_concurrent) {
        wait_until_at_least(&schedule->started_count, FAILED_ITEM_COUNT);
        wait_until_at_least(&schedule->returned_count,
                            (item - LOWEST_FAILED_ITEM + schedule->lowest_item_rank) % FAILED_ITEM_COUNT);
        sleep_milliseconds(10); /* Lets parallel_for record the previous failure. */
    }
    schedule->returned_count++;
    return set_error(error, item == LOWEST_FAILED_ITEM ? BAKE_ERROR_DATA : BAKE_ERROR_ARGUMENT,
                     "item %zu: 100%% invalid", item);
}

TEST(lowest_failed_item_determines_status_and_message) {
    for (uint32_t thread_count = 1; thread_count <= 7; thread_count += 6)
        for (size_t rank = 0; rank < FAILED_ITEM_COUNT; rank++) {
            const bake_run run = {.thread_count = thread_count};
            failure_schedule schedule = {.is_concurrent = thread_count > 1, .lowest_item_rank = rank};
            bake_error error = {};
            assert_int_equal(parallel_for(&run, nullptr, ITEM_COUNT, fail_on_schedule, &schedule, &error),
                             BAKE_ERROR_DATA);
            assert_string_equal(error.message, "item 40: 100% invalid");
            assert_int_equal(schedule.returned_count, schedule.is_concurrent ? FAILED_ITEM_COUNT : 1);
        }
}

TEST(status_is_returned_when_error_is_null) {
    assert_int_equal(parallel_for(&(bake_run){.thread_count = 1}, nullptr, ITEM_COUNT, fail_on_schedule,
                                  &(failure_schedule){}, nullptr),
                     BAKE_ERROR_DATA);
}

RUN_TESTS(T(each_item_runs_once_with_a_valid_worker_index), T(lowest_failed_item_determines_status_and_message),
          T(status_is_returned_when_error_is_null))
