#pragma once

#include <stdint.h>

/* Of Apple's structs, these have only the fields that are used. */
enum {
    PROC_UID_ONLY = 4,
    PROC_PIDTASKALLINFO = 2,
    PROC_FLAG_EXEC = 0x4000,
    RUSAGE_INFO_V1 = 1
};

struct proc_taskallinfo {
    struct {
        uint32_t pbi_flags, pbi_ppid, pbi_pgid;
        char pbi_comm[16];
        uint64_t pbi_start_tvsec, pbi_start_tvusec;
    } pbsd;
    struct {
        int32_t pti_threadnum;
    } ptinfo;
};

struct rusage_info_v1 {
    uint64_t ri_phys_footprint, ri_child_elapsed_abstime;
};

typedef void *rusage_info_t;

int proc_listpids(uint32_t type, uint32_t user, void *buffer, int size);
int proc_pidinfo(int pid, int flavor, uint64_t argument, void *buffer, int size);
int proc_pid_rusage(int pid, int flavor, rusage_info_t *buffer);
int proc_listallpids(void *buffer, int size);
int proc_name(int pid, void *buffer, unsigned size);
