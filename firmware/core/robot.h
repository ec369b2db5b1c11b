/* The whole firmware, above the board layer. The goal's beacon runs it too. */
#ifndef ROBOT_H
#define ROBOT_H

#include "base.h"
#include "imu.h"
#include "light.h"
#include "xbee.h"

/* However long a command asks to live, the motors stop this soon after it arrives. */
enum { MAX_LIFETIME_MS = 450 };

struct robot {
    struct board *board;
    struct xbee_parser parser;
    struct base base;
    struct imu imu;
    struct light light;
    struct command command; /* the last one obeyed */
    struct report report;   /* the next one, gathering sightings */
    bool in_touch;          /* with a bridge: only then do we flash and measure */
    uint32_t expiry;
    uint32_t report_number;
    bool report_due;
    uint32_t radio_free_at; /* when the XBee should have sent all that we gave it */
};

void robot_start(struct robot *robot, struct board *board);

/* Call this at least once a millisecond, or at once if the last call took longer. */
void robot_poll(struct robot *robot);

#endif
