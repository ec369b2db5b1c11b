#include "imu.h"

#include "ticks.h"

enum { FIRST_DEVICE = 0x28, BNO055 = 0xA0, COUNTS_PER_TURN = 5760 };
enum { CHIP_ID = 0x00, PAGE_ID = 0x07, HEADING = 0x1A, CALIB_STAT = 0x35 };
enum { UNIT_SEL = 0x3B, OPR_MODE = 0x3D, PWR_MODE = 0x3E };
enum { MODE_MASK = 0x0F, MODE_CONFIG = 0x00, MODE_IMU = 0x08, GYRO_CALIBRATED = 0x30 };
enum { MODE_SWITCH_MS = 30, SAMPLE_MS = 10, READS_PER_CHECK = 10, MAX_FAILURES = 5 };
enum { FUSION_START_MS = 600 }; /* as Bosch's driver waits, though the data sheet says 7 */

void imu_start(struct imu *imu, uint32_t now)
{
    *imu = (struct imu){.stage = IMU_PROBING, .due = now, .device = FIRST_DEVICE};
}

static bool probe(struct imu *imu, struct board *board)
{
    uint8_t id;
    imu->device ^= 1; /* the COM3 pin chooses between two addresses */
    return board_i2c_read(board, imu->device, CHIP_ID, &id, 1) && id == BNO055 &&
           board_i2c_write(board, imu->device, OPR_MODE, MODE_CONFIG);
}

static bool configure(const struct imu *imu, struct board *board)
{
    return board_i2c_write(board, imu->device, PAGE_ID, 0) &&
           board_i2c_write(board, imu->device, PWR_MODE, 0) &&
           board_i2c_write(board, imu->device, UNIT_SEL, 0) &&
           board_i2c_write(board, imu->device, OPR_MODE, MODE_IMU);
}

/* False also if the chip has browned out, which leaves it answering, but in config mode. */
static bool check_health(struct imu *imu, struct board *board)
{
    uint8_t mode, status;
    if (!board_i2c_read(board, imu->device, OPR_MODE, &mode, 1) || (mode & MODE_MASK) != MODE_IMU)
        return false;
    if (!imu->ready && board_i2c_read(board, imu->device, CALIB_STAT, &status, 1))
        imu->ready = (status & GYRO_CALIBRATED) == GYRO_CALIBRATED;
    return true;
}

static bool sample(struct imu *imu, struct board *board)
{
    uint8_t bytes[2];
    if (!board_i2c_read(board, imu->device, HEADING, bytes, sizeof bytes))
        return false;
    uint32_t clockwise = (uint32_t)(bytes[0] | bytes[1] << 8);
    if (clockwise > COUNTS_PER_TURN)
        return false;
    imu->raw = (uint16_t)(0u - clockwise * 65536u / COUNTS_PER_TURN);
    return true;
}

static void note_failure(struct imu *imu, uint32_t now)
{
    if (++imu->failures == MAX_FAILURES)
        imu_start(imu, now);
}

void imu_poll(struct imu *imu, struct board *board, uint32_t now)
{
    if (imu->check_due) { /* in a call of its own, since it takes as long as a sample */
        imu->check_due = false;
        if (check_health(imu, board)) {
            imu->failures = 0;
            imu->reads = 1;
        } else {
            note_failure(imu, now);
        }
        return;
    }
    if (!ticks_reached(now, imu->due))
        return;
    imu->due = now + (imu->stage == IMU_RUNNING ? SAMPLE_MS : MODE_SWITCH_MS);
    switch (imu->stage) {
    case IMU_PROBING:
        imu->stage = probe(imu, board) ? IMU_CONFIGURING : IMU_PROBING;
        break;
    case IMU_CONFIGURING:
        imu->stage = configure(imu, board) ? IMU_RUNNING : IMU_PROBING;
        if (imu->stage == IMU_RUNNING)
            imu->due = now + FUSION_START_MS;
        break;
    case IMU_RUNNING:
        if (!sample(imu, board)) {
            note_failure(imu, now);
        } else if (imu->reads == 0) {
            imu->check_due = true;
        } else {
            imu->failures = 0;
            imu->reads = (uint8_t)((imu->reads + 1) % READS_PER_CHECK);
        }
        break;
    }
}

void imu_zero(struct imu *imu, uint8_t token)
{
    if (imu->ready && token != 0 && token != imu->zero_token) {
        imu->zero = imu->raw;
        imu->zero_token = token;
    }
}
