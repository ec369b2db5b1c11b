#include "light.h"

static void begin_turn(struct light *light, uint32_t turn)
{
    light->turn = turn;
    light->finished = false;
    light->samples = 0;
    for (unsigned sensor = 0; sensor < SENSOR_COUNT; sensor++)
        light->sums[sensor] = 0;
}

static void sample(struct light *light, struct board *board, uint16_t heading)
{
    if (light->samples++ == 0)
        light->heading = (uint8_t)((heading + 128) >> 8);
    for (unsigned sensor = 0; sensor < SENSOR_COUNT; sensor++)
        light->sums[sensor] += board_light(board, sensor);
}

static bool finish_turn(struct light *light, uint8_t slot, struct sighting *sighting)
{
    sighting->slot = slot;
    sighting->heading = light->heading;
    for (unsigned sensor = 0; sensor < SENSOR_COUNT; sensor++) {
        uint16_t mean = (uint16_t)((light->sums[sensor] + light->samples / 2u) / light->samples);
        uint16_t dark = light->dark[sensor];
        if (slot == DARK_SLOT)
            sighting->counts[sensor] = light->dark[sensor] = mean;
        else
            sighting->counts[sensor] = mean > dark ? mean - dark : 0;
    }
    light->has_dark |= slot == DARK_SLOT;
    return light->has_dark;
}

bool light_poll(struct light *light, struct board *board, const struct command *command,
                uint32_t now, uint16_t heading, struct sighting *sighting)
{
    const struct schedule *schedule = &command->schedule;
    uint32_t time = herd_time(command, now), turn = time / schedule->slot_ms;
    uint8_t slot = (uint8_t)(turn % schedule->slot_count);
    bool ours = slot == schedule->own_slot && slot != DARK_SLOT;

    board_set_lamp(board, ours);
    if (turn != light->turn)
        begin_turn(light, turn);
    bool settled = light->samples > 0 || time % schedule->slot_ms >= schedule->settle_ms;
    if (ours || light->finished || !settled || now == light->sampled_at)
        return false;

    /* The window spans one period of the room's flicker, so that the flicker cancels. It goes by
     * our own clock, since any command may nudge the herd's. */
    light->sampled_at = now;
    sample(light, board, heading);
    light->finished = light->samples >= schedule->window_ms;
    return light->finished && finish_turn(light, slot, sighting);
}
