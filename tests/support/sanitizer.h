/* Where standin/sanitized.c sends reports: relative to $ROOT, in a folder that sandboxes see. */
#pragma once

#define SANITIZER_FIFO "bin/.sanitizer-reports"
