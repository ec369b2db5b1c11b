/* The radio payloads. docs/reference/protocol.md has the layout, and hw_bridge is the other end. */
#ifndef PROTOCOL_H
#define PROTOCOL_H

#include "board.h"

enum { PROTOCOL_VERSION = 1, MAX_SIGHTINGS = 8, MAX_REPORT_SIZE = 15 + 8 * MAX_SIGHTINGS };
enum { DARK_SLOT = 0 };
enum { FLAG_IMU_READY = 1, FLAG_DRIVING = 2 };

struct schedule {
    uint8_t own_slot; /* DARK_SLOT keeps the lamp off */
    uint8_t slot_count;
    uint8_t slot_ms;
    uint8_t settle_ms;
    uint8_t window_ms;
};

struct command {
    uint32_t stamp;     /* when it was sent, by this robot's clock */
    uint32_t herd_time; /* the same instant, by the clock that all robots share */
    uint16_t lifetime_ms;
    int8_t motors[2];
    struct schedule schedule;
    uint16_t report_ms;
    uint8_t zero_token;
};

struct sighting {
    uint8_t slot;
    uint8_t heading; /* 256 to the turn */
    uint16_t counts[SENSOR_COUNT];
};

struct report {
    uint32_t clock;
    uint16_t heading; /* 65536 to the turn, anticlockwise */
    uint16_t battery_mv;
    uint8_t flags;
    uint8_t zero_token;
    uint8_t timeouts;
    uint8_t sighting_count;
    struct sighting sightings[MAX_SIGHTINGS];
};

static inline uint32_t herd_time(const struct command *command, uint32_t now)
{
    return command->herd_time + (now - command->stamp);
}

uint16_t protocol_crc(const uint8_t *bytes, size_t size);

/* False unless the payload is a sound command of this version, with a workable schedule. */
bool protocol_decode_command(const uint8_t *payload, size_t size, struct command *command);

size_t protocol_encode_report(const struct report *report, uint8_t payload[MAX_REPORT_SIZE]);

#endif
