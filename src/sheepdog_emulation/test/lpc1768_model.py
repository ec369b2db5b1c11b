"""An mbed LPC1768 for the flashable image: Unicorn's Cortex-M3, and the peripherals it lacks."""

import itertools
import struct
from collections import defaultdict, deque

import unicorn
from unicorn import arm_const

RADIO, BASE = 0x40098000, 0x4009C000
PCONP, PINSEL0, PLL0CON, PLL0STAT, SCS = 0x400FC0C4, 0x4002C000, 0x400FC080, 0x400FC088, 0x400FC1A0
TIMER_COUNT, TIMER_CONTROL, ADC_CONTROL, ADC_RESULT = 0x40004008, 0x40004004, 0x40034000, 0x40034004
WATCHDOG_MODE, WATCHDOG_COUNT, WATCHDOG_FEED = 0x40000000, 0x40000004, 0x40000008
GPIO = 0x2009C000
SDA, SCL, BASE_RESET, RADIO_RESET, LAMP = (0, 5), (0, 4), (2, 3), (2, 0), (2, 4)
OPEN_DRAIN = SDA, SCL, BASE_RESET, RADIO_RESET  # lines that another chip also pulls low
UART_WIRING = {RADIO: (24, 20, 0b0101), BASE: (25, 0, 0b1010)}  # power bit, PINSEL0 shift, value
BYTE_MICROSECONDS = 87


class Bno055:
    """An I2C slave, bit by bit, that stretches the clock after every byte."""

    ADDRESS = 0x29

    def __init__(self):
        self.registers = bytearray(128)
        self.registers[0x00], self.registers[0x35] = 0xA0, 0x30
        self.sda, self.stretch_until = True, 0
        self.stretches = itertools.repeat(500)  # microseconds, one for each byte
        self._lines, self._state, self._bits, self._byte, self._pointer = (
            (True, True),
            None,
            0,
            0,
            0,
        )

    def watch(self, sda, scl, now):
        (was_sda, was_scl), self._lines = self._lines, (sda, scl)
        if scl and was_scl and sda != was_sda:
            self._state, self._bits = (None if sda else 'address'), 0
        elif self._state and scl and not was_scl:
            self._bits += 1
            if self._bits <= 8:
                self._byte = (self._byte << 1 | sda) & 0xFF
            elif self._state == 'read' and sda and self.sda:
                self._state = None
        elif self._state and was_scl and not scl:
            self._clock_fell(now)

    def _clock_fell(self, now):
        self.sda = True
        if self._bits == 8:
            self._take_byte()
            return
        if self._bits == 9:
            self._bits, self.stretch_until = 0, now + next(self.stretches)
        if self._state == 'read':
            self.sda = bool(self.registers[self._pointer] >> 7 - self._bits & 1)

    def _take_byte(self):
        state, byte = self._state, self._byte
        if state == 'address':
            self._state = ('register', 'read')[byte & 1] if byte >> 1 == self.ADDRESS else None
        elif state == 'register':
            self._state, self._pointer = 'write', byte
        else:
            if state == 'write':
                self.registers[self._pointer] = byte
            self._pointer += 1
        self.sda = state == 'read' or self._state is None


class Mbed:
    """Runs an image from reset. Time passes as the firmware reads its timer."""

    def __init__(self, image):
        self.now = 0  # microseconds
        self.imu = Bno055()
        self.sent = {RADIO: bytearray(), BASE: bytearray()}
        self.writes = []  # the first few, as (address, value)
        self.feeds = []  # of the watchdog
        self.driven_high = set()  # those of OPEN_DRAIN that ever were
        self.lamp_changes = []  # their times
        self.light = lambda channel: 0
        self.registers = defaultdict(int)
        self._arriving = {RADIO: deque(), BASE: deque()}
        self._fifo = {RADIO: deque(), BASE: deque()}
        self._divisors, self._outputs = {}, defaultdict(int)
        self._cpu = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB | unicorn.UC_MODE_MCLASS)
        self._cpu.ctl_set_cpu_model(arm_const.UC_CPU_ARM_CORTEX_M3)
        self._cpu.mem_map(0, 512 * 1024, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        self._cpu.mem_write(0, image)
        self._cpu.mem_map(0x10000000, 32 * 1024)
        self._cpu.mem_write(0x10000000, b'\xa5' * 32 * 1024)  # RAM does not wake up clear
        for base, size in ((0x40000000, 0x100000), (GPIO, 0x1000)):
            self._cpu.mmio_map(base, size, self._read, base, self._write, base)
        stack, self._next = struct.unpack_from('<II', image)
        self._cpu.reg_write(arm_const.UC_ARM_REG_SP, stack)

    def run(self, milliseconds):
        deadline = self.now + 1000 * milliseconds
        for _ in range(100 * milliseconds):
            self._cpu.emu_start(self._next, 0xFFFFFFFF, count=2000)
            self._next = self._cpu.reg_read(arm_const.UC_ARM_REG_PC) | 1
            if self.now >= deadline:
                return
        raise AssertionError(f'the firmware is stuck at {self._next:#x}')

    def receive(self, uart, data):
        for number, byte in enumerate(data, 1):
            self._arriving[uart].append((self.now + number * BYTE_MICROSECONDS, byte))

    def is_driven(self, pin, level):
        port, bit = pin
        is_output = self.registers[GPIO + 0x20 * port] >> bit & 1
        return bool(is_output) and self._outputs[port] >> bit & 1 == level

    def _uart_works(self, uart):
        power, shift, function = UART_WIRING[uart]
        return (
            self.registers[PCONP] >> power & 1
            and self.registers[PINSEL0] >> shift & 0xF == function
            and self._divisors.get(uart) == 13
            and self.registers[uart + 0x0C] == 0x03
        )

    def _fill_fifo(self, uart):
        arriving, fifo = self._arriving[uart], self._fifo[uart]
        while arriving and arriving[0][0] <= self.now:
            byte = arriving.popleft()[1]
            if len(fifo) < 16 and self._uart_works(uart):
                fifo.append(byte)
        return fifo

    def _i2c_lines(self):
        sda = not self.is_driven(SDA, 0) and self.imu.sda
        scl = not self.is_driven(SCL, 0) and self.now >= self.imu.stretch_until
        self.imu.watch(sda, scl, self.now)
        return sda, scl

    def _read(self, cpu, offset, size, base):
        address = base + offset
        if address == TIMER_COUNT:
            in_transfer = self.is_driven(SCL, 0) or self.imu._state
            in_transfer = in_transfer and self.now + 50 > self.imu.stretch_until
            self.now += (3 if in_transfer else 50) * self.registers[TIMER_CONTROL]
            return self.now
        if address - 0x14 in UART_WIRING:
            return 0x60 | bool(self._fill_fifo(address - 0x14))
        if address in UART_WIRING:
            return self._fifo[address].popleft()
        if address == GPIO + 0x14:
            sda, scl = self._i2c_lines()
            return sda << SDA[1] | scl << SCL[1]
        if address == ADC_RESULT:
            control = self.registers[ADC_CONTROL]
            done = self.registers[PCONP] >> 12 & control >> 21 & control >> 24 & 1
            return done << 31 | self.light((control & 0xFF).bit_length() - 1) << 4
        if address == PLL0STAT:
            return self.registers[PLL0CON] << 24 | (self.registers[PLL0CON] & 1) << 26
        if address == SCS:
            return self.registers[SCS] | (self.registers[SCS] & 0x20) << 1
        return self.registers[address]

    def _write(self, cpu, offset, size, value, base):
        address = base + offset
        self.registers[address] = value
        if len(self.writes) < 10:
            self.writes.append((address, value))
        if address in UART_WIRING and self.registers[address + 0x0C] & 0x80:
            self._divisors[address] = value
        elif address in UART_WIRING and self._uart_works(address):
            self.sent[address].append(value)
            if (address, value) == (BASE, 0xB1):
                self.receive(BASE, (4950).to_bytes(2, 'little'))
        elif address == WATCHDOG_FEED and value == 0x55:
            self.feeds.append(self.now)
        elif base == GPIO:
            port, register = divmod(offset, 0x20)
            if register == 0x18:
                self._outputs[port] |= value
            elif register == 0x1C:
                self._outputs[port] &= ~value
            self.driven_high |= {pin for pin in OPEN_DRAIN if self.is_driven(pin, 1)}
            if self.is_driven(LAMP, 1) != len(self.lamp_changes) % 2:
                self.lamp_changes.append(self.now)
            self._i2c_lines()
