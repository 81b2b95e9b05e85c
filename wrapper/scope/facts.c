#include "wrapper/scope/facts.h"

#include <stdlib.h>

void place_free(Place *place)
{
    free(place->given);
    free(place->real);
    links_free(&place->links);
    *place = (Place){0};
}

void facts_free(Facts *facts)
{
    EACH(claim, &facts->claims) {
        place_free(&claim->place);
        free(claim->derived_from);
    }
    free(facts->claims.items);
    watches_free(&facts->watches);
    list_free(&facts->command_keys);
    list_free(&facts->homes);
    list_free(&facts->lock_files);
    list_free(&facts->distrusted);
    EACH(exposure, &facts->exposures) {
        free(exposure->path);
        list_free(&exposure->folders);
    }
    free(facts->exposures.items);
    EACH(place, &facts->loaded)
        place_free(place);
    free(facts->loaded.items);
}
