/* Flashing in our own slot of the herd's cycle, and measuring in the others. */
#ifndef LIGHT_H
#define LIGHT_H

#include "protocol.h"

struct light {
    uint32_t turn;       /* slots since herd time 0 */
    uint32_t sampled_at; /* by our own clock */
    bool finished;       /* with this turn */
    uint8_t samples, heading;
    uint32_t sums[SENSOR_COUNT];
    bool has_dark;
    uint16_t dark[SENSOR_COUNT];
};

/* True when a slot's measurement is complete. The dark slot's counts are given as they are, and
 * the others' with the dark level taken off. */
bool light_poll(struct light *light, struct board *board, const struct command *command,
                uint32_t now, uint16_t heading, struct sighting *sighting);

/* While this holds, nothing slow may run: a missed sample lets the room's flicker in. */
static inline bool light_is_sampling(const struct light *light)
{
    return light->samples > 0 && !light->finished;
}

#endif
