/* Heading from a BNO055 in IMU mode, which ignores the motors' magnets but has no fixed zero. */
#ifndef IMU_H
#define IMU_H

#include "board.h"

/* The longest that a poll of a ready IMU takes, if it stretches the clock 500 us a byte. */
enum { IMU_POLL_MS = 4 };

enum imu_stage { IMU_PROBING, IMU_CONFIGURING, IMU_RUNNING };

struct imu {
    enum imu_stage stage;
    uint32_t due;
    uint8_t device, failures, reads;
    bool check_due;
    bool ready;         /* running, and its gyro has been calibrated */
    uint16_t raw, zero; /* 65536 to the turn, anticlockwise */
    uint8_t zero_token; /* names the last zeroing; 0 if there was none since the chip started */
};

void imu_start(struct imu *imu, uint32_t now);
void imu_poll(struct imu *imu, struct board *board, uint32_t now);

/* Takes the present heading as zero, once for each new token. */
void imu_zero(struct imu *imu, uint8_t token);

static inline uint16_t imu_heading(const struct imu *imu) { return imu->raw - imu->zero; }

#endif
