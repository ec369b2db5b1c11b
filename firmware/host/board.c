#include <math.h>

#include "bench.h"

#define TURN 6.283185307179586

enum { IMU_DEVICE = 0x28, IMU_BOOT_MS = 650, IMU_CALIBRATED_MS = 1000, IMU_FUSING = 0x08 };
enum { IMU_FUSION_START_MS = 590 }; /* the heading reads 0 till then; Bosch's driver waits 600 */

uint32_t board_millis(struct board *board) { return (uint32_t)(uint64_t)board->clock_ms; }

int board_read(struct board *board, enum serial_port port)
{
    return ring_pop(port == PORT_RADIO ? &board->from_radio : &board->from_base);
}

/* Like the real 3pi, this holds the last speeds for ever. */
static void serve_base(struct board *board, uint8_t byte)
{
    struct terminals *terminals = board->terminals;
    uint8_t order = board->base_order;

    board->base_order = byte;
    if (byte == 0xB1) {
        unsigned millivolts = (unsigned)terminals->battery_mv;
        uint8_t reply[2] = {(uint8_t)millivolts, (uint8_t)(millivolts >> 8)};
        ring_push(&board->from_base, reply, sizeof reply);
    } else if (byte < 0x80 && (order == 0xC1 || order == 0xC5)) {
        terminals->motors[order == 0xC5] = byte;
    } else if (byte < 0x80 && (order == 0xC2 || order == 0xC6)) {
        terminals->motors[order == 0xC6] = -byte;
    }
}

void board_write(struct board *board, enum serial_port port, const uint8_t *bytes, size_t size)
{
    if (port == PORT_RADIO) {
        ring_push(&board->to_radio, bytes, size);
        board->terminals->bytes_to_radio = board->to_radio.head - board->to_radio.tail;
    } else {
        for (size_t i = 0; i < size; i++)
            serve_base(board, bytes[i]);
    }
}

uint16_t board_light(struct board *board, unsigned sensor)
{
    const struct terminals *terminals = board->terminals;
    double ripple = terminals->flicker * sin(TURN * terminals->flicker_hz * board->world_ms / 1000);
    double counts = board->sensed[sensor] * terminals->noise_factor[sensor] +
                    terminals->ambient[sensor] * (1 + ripple) + terminals->noise_offset[sensor];
    return (uint16_t)lround(fmax(0, fmin(counts, fmin(terminals->saturation, 4095))));
}

void board_set_lamp(struct board *board, bool lit) { board->terminals->lamp = lit; }

static bool imu_answers(const struct board *board, uint8_t device)
{
    return device == IMU_DEVICE && board->imu_uptime_ms >= IMU_BOOT_MS;
}

static uint8_t imu_register(const struct board *board, size_t reg)
{
    bool fusing = board->imu_mode == IMU_FUSING;
    bool started = fusing && board->imu_uptime_ms >= board->imu_mode_set_ms + IMU_FUSION_START_MS;
    double turns = started ? (board->imu_zero - board->terminals->yaw) / TURN : 0;
    unsigned heading = (unsigned)(5760 * (turns - floor(turns)));
    switch (reg) {
    case 0x00: return 0xA0;
    case 0x1A: return (uint8_t)heading;
    case 0x1B: return (uint8_t)(heading >> 8);
    case 0x35: return fusing && board->imu_uptime_ms >= IMU_CALIBRATED_MS ? 0x30 : 0;
    case 0x3D: return board->imu_mode;
    default: return 0;
    }
}

bool board_i2c_read(struct board *board, uint8_t device, uint8_t reg, uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = imu_register(board, reg + i);
    return imu_answers(board, device);
}

bool board_i2c_write(struct board *board, uint8_t device, uint8_t reg, uint8_t value)
{
    if (imu_answers(board, device) && reg == 0x3D) {
        board->imu_mode = value;
        board->imu_mode_set_ms = board->imu_uptime_ms;
        board->imu_zero = board->terminals->yaw;
    }
    return imu_answers(board, device);
}

static void run_one_millisecond(struct board *board, struct terminals *terminals)
{
    if (terminals->powered == 0) {
        *board = (struct board){.world_ms = board->world_ms + 1};
        terminals->motors[0] = terminals->motors[1] = 0;
        terminals->lamp = terminals->bytes_to_radio = 0;
        return;
    }
    board->terminals = terminals;
    board->world_ms += 1;
    board->clock_ms += terminals->clock_rate;
    board->imu_uptime_ms += 1;
    if (terminals->imu_powered == 0)
        board->imu_uptime_ms = board->imu_mode = 0;
    if (!board->running)
        robot_start(&board->robot, board);
    board->running = true;
    robot_poll(&board->robot);
}

void bench_advance(struct board *boards, struct terminals *terminals, size_t count,
                   const double *light, unsigned milliseconds)
{
    while (milliseconds--) {
        for (size_t i = 0; i < count; i++) {
            double follow = 1 - exp(-1 / terminals[i].response_ms);
            for (size_t sensor = 0; sensor < SENSOR_COUNT; sensor++) {
                double falling = 0;
                for (size_t j = 0; j < count; j++)
                    falling += terminals[j].lamp * light[(i * count + j) * SENSOR_COUNT + sensor];
                boards[i].sensed[sensor] += follow * (falling - boards[i].sensed[sensor]);
            }
        }
        for (size_t i = 0; i < count; i++)
            run_one_millisecond(&boards[i], &terminals[i]);
    }
}

size_t bench_board_size(void) { return sizeof(struct board); }

void bench_radio_in(struct board *board, const uint8_t *bytes, size_t size)
{
    ring_push(&board->from_radio, bytes, size);
}

size_t bench_radio_out(struct board *board, uint8_t bytes[RING_SIZE])
{
    size_t size = 0;
    for (int byte; (byte = ring_pop(&board->to_radio)) >= 0;)
        bytes[size++] = (uint8_t)byte;
    if (board->running)
        board->terminals->bytes_to_radio = 0;
    return size;
}
