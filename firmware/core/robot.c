#include "robot.h"

#include "ticks.h"

enum { CLOCK_TOLERANCE_MS = 50 }; /* how far in our future a command's stamp may lie */
enum { OUT_OF_TOUCH_MS = 5000, ANNOUNCE_MS = 500 };
enum { REPORT_SEND_MS = 20 }; /* what the XBee is given to take a report and send it */
enum { IMU_OVERDUE_MS = 40 };

void robot_start(struct robot *robot, struct board *board)
{
    uint32_t now = board_millis(board);
    *robot = (struct robot){.board = board, .radio_free_at = now};
    base_start(&robot->base, board, now);
    imu_start(&robot->imu, now);
    board_set_lamp(board, false);
}

/* The XBee's CTS is not read, so it is never given more than two reports at a time. */
static void send_report_if_due(struct robot *robot, uint32_t now)
{
    struct report *report = &robot->report;
    uint8_t payload[MAX_REPORT_SIZE];

    if (ticks_reached(now, robot->radio_free_at))
        robot->radio_free_at = now;
    if (!robot->report_due || ticks_since(robot->radio_free_at, now) > REPORT_SEND_MS)
        return;
    robot->report_due = false;
    robot->radio_free_at += REPORT_SEND_MS;

    report->clock = now;
    report->heading = imu_heading(&robot->imu);
    report->battery_mv = robot->base.battery_mv;
    report->flags = (uint8_t)((robot->imu.ready ? FLAG_IMU_READY : 0) |
                              (base_driving(&robot->base) ? FLAG_DRIVING : 0));
    report->zero_token = robot->imu.zero_token;
    xbee_send_to_coordinator(robot->board, payload, protocol_encode_report(report, payload));
    report->sighting_count = 0;
}

/* A command ages from when it was sent, so one that the radio held back cannot start a motor. */
static bool is_fresh(const struct command *command, uint32_t now)
{
    int32_t age = ticks_since(now, command->stamp);
    return command->lifetime_ms > 0 && age >= -CLOCK_TOLERANCE_MS && age < command->lifetime_ms &&
           age < MAX_LIFETIME_MS;
}

static bool is_overtaken(const struct robot *robot, const struct command *command)
{
    return robot->in_touch && ticks_since(command->stamp, robot->command.stamp) <= 0;
}

static void obey(struct robot *robot, const struct command *command, uint32_t now)
{
    uint32_t born = ticks_reached(now, command->stamp) ? command->stamp : now;
    robot->expiry =
        born + (command->lifetime_ms < MAX_LIFETIME_MS ? command->lifetime_ms : MAX_LIFETIME_MS);
    robot->command = *command;
    robot->in_touch = true;
    base_drive(&robot->base, robot->board, command->motors[0], command->motors[1]);
    imu_zero(&robot->imu, command->zero_token);
}

static void receive(struct robot *robot, uint32_t now)
{
    size_t size;
    struct command command;
    const uint8_t *payload = xbee_coordinator_payload(&robot->parser, &size);
    if (!payload || !protocol_decode_command(payload, size, &command))
        return;

    if (!is_fresh(&command, now)) {
        if (command.motors[0] == 0 && command.motors[1] == 0)
            base_drive(&robot->base, robot->board, 0, 0); /* a stop is safe at any age */
        robot->report_due = true; /* from which the bridge learns our clock */
    } else if (!is_overtaken(robot, &command)) {
        obey(robot, &command, now);
    }
}

static void keep_schedule(struct robot *robot, uint32_t now)
{
    const struct command *command = &robot->command;
    struct report *report = &robot->report;
    struct sighting sighting;

    if (light_poll(&robot->light, robot->board, command, now, imu_heading(&robot->imu), &sighting)) {
        if (report->sighting_count == MAX_SIGHTINGS) {
            report->sighting_count--;
            for (unsigned i = 0; i < report->sighting_count; i++)
                report->sightings[i] = report->sightings[i + 1];
        }
        report->sightings[report->sighting_count++] = sighting;
    }

    uint32_t stagger = /* so that the robots do not all speak at once */
        (uint32_t)command->report_ms * command->schedule.own_slot / command->schedule.slot_count;
    uint32_t number = (herd_time(command, now) - stagger) / command->report_ms;
    if (number != robot->report_number) {
        /* A small correction of the herd's clock can step back over the boundary just passed. */
        if (number + 1 == robot->report_number)
            return;
        robot->report_number = number;
        robot->report_due = true;
    }
}

/* Reading the IMU blocks, so it must end before the next slot, when the lamp may have to switch.
 * Slots too short for that must not freeze the heading, though. */
static bool has_time_for_imu(const struct robot *robot, uint32_t now)
{
    uint32_t slot_ms = robot->command.schedule.slot_ms;
    if (!robot->in_touch)
        return true;
    if (light_is_sampling(&robot->light))
        return false;
    return slot_ms - herd_time(&robot->command, now) % slot_ms > IMU_POLL_MS ||
           ticks_since(now, robot->imu.due) > IMU_OVERDUE_MS;
}

void robot_poll(struct robot *robot)
{
    struct board *board = robot->board;
    uint32_t now = board_millis(board);

    for (int byte; (byte = board_read(board, PORT_RADIO)) >= 0;)
        if (xbee_parse(&robot->parser, (uint8_t)byte))
            receive(robot, now);

    if (base_driving(&robot->base) && ticks_reached(now, robot->expiry)) {
        base_drive(&robot->base, board, 0, 0);
        robot->report.timeouts++;
    }
    if (robot->in_touch && ticks_since(now, robot->expiry) > OUT_OF_TOUCH_MS) {
        robot->in_touch = false;
        robot->light = (struct light){0};
        robot->report.sighting_count = 0;
        board_set_lamp(board, false);
    }
    if (robot->in_touch)
        keep_schedule(robot, now);
    else if (ticks_since(now, robot->report.clock) >= ANNOUNCE_MS)
        robot->report_due = true; /* so the bridge never has to search, which takes a broadcast */
    send_report_if_due(robot, now);
    base_poll(&robot->base, board, now);
    if (has_time_for_imu(robot, now))
        imu_poll(&robot->imu, board, now);
}
