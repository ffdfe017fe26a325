/* The tests' FMU: a tank whose level is the integral of its flow. It refuses calls out of order. */
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { OK, WARNING, DISCARD, ERROR };
enum { FLOW, GAIN, LEVEL, ECHO, CLOCK, FAIL_AT };
enum { FAIL_WITH, STEPS };
enum { OPEN, FILLED };
enum { INSTANTIATED, SET_UP, INITIALISING, RUNNING };

typedef struct {
    void (*logger)(void *, const char *, int, const char *, const char *, ...);
    void *(*allocate)(size_t, size_t);
    void (*release)(void *);
} Callbacks;

/* Global, as in many exported models: two tanks must not share a library. */
static double reals[6] = {[GAIN] = 1, [FAIL_AT] = 1e300};
static int integers[2], booleans[2] = {[OPEN] = 1}, stage;
static char resources[1024];
static const Callbacks *host;

static int complain(int status, const char *message) {
    host->logger(NULL, "tank", status, "logAll", message);
    return status;
}

static int enter(int from, int to) {
    if (stage != from) return complain(ERROR, "called out of order");
    stage = to;
    return OK;
}

void *fmi2Instantiate(const char *name, int type, const char *guid, const char *uri, const Callbacks *callbacks) {
    host = callbacks;
    if (strcmp(guid, "{tank}")) return complain(ERROR, "wrong GUID"), NULL;
    snprintf(resources, sizeof resources, "%s", uri + strlen("file://"));
    return host->allocate(1, 1);
}

void fmi2FreeInstance(void *tank) { host->release(tank); }
int fmi2SetupExperiment(void *tank) { return enter(INSTANTIATED, SET_UP); }
int fmi2EnterInitializationMode(void *tank) { return enter(SET_UP, INITIALISING); }
int fmi2ExitInitializationMode(void *tank) { return reals[ECHO] = reals[FLOW], enter(INITIALISING, RUNNING); }
/* With `FAIL_WITH` at -1, the last step is a discarded step that asks to end the run. */
int fmi2GetBooleanStatus(void *tank, int kind, int *value) { return *value = kind == 3 && integers[FAIL_WITH] == -1, OK; }
int fmi2Terminate(void *tank) { return OK; }

#define ACCESS(Type, type, values) \
    int fmi2Get##Type(void *tank, const unsigned *references, size_t count, type *wanted) { \
        while (count--) wanted[count] = values[references[count]]; \
        return OK; \
    } \
    int fmi2Set##Type(void *tank, const unsigned *references, size_t count, const type *given) { \
        while (count--) values[references[count]] = given[count]; \
        return OK; \
    }
ACCESS(Real, double, reals)
ACCESS(Integer, int, integers)
ACCESS(Boolean, int, booleans)

/* The only string names a resource that holds the first level. */
int fmi2SetString(void *tank, const unsigned *references, size_t count, const char *const *given) {
    char path[2048];
    snprintf(path, sizeof path, "%s/%s", resources, given[0]);
    FILE *file = fopen(path, "r");
    if (!file) return complain(ERROR, "no such resource");
    int found = fscanf(file, "%lf", &reals[LEVEL]);
    fclose(file);
    return found == 1 ? OK : ERROR;
}

int fmi2DoStep(void *tank, double from, double length) {
    if (stage != RUNNING || from != reals[CLOCK]) return complain(ERROR, "called out of order");
    reals[CLOCK] += length;
    reals[LEVEL] += booleans[OPEN] * reals[GAIN] * reals[FLOW] * length;
    reals[ECHO] = reals[FLOW];
    integers[STEPS]++;
    booleans[FILLED] = reals[LEVEL] >= 10;
    if (reals[CLOCK] < reals[FAIL_AT]) return OK;
    if (integers[FAIL_WITH] == -1) return DISCARD;
    if (integers[FAIL_WITH]) return complain(integers[FAIL_WITH], "the tank has burst");
    reals[LEVEL] = NAN;
    return OK;
}
