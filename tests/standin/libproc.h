#pragma once

int proc_listallpids(void *buffer, int size);
int proc_name(int pid, void *buffer, unsigned size);
