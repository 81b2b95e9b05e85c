#pragma once

int proc_listallpids(void *buffer, int size);
