/* measure REPORT SECONDS BYTES ONE_CORE OUTPUT PROGRAM ARGS...
 *
 * Runs a program under caps on time and memory, and writes to REPORT its wall and processor
 * time in seconds and its peak memory in bytes. A child's peak starts at its parent's, so the parent
 * must be as small as this. Exit status 124 means that time ran out. If ONE_CORE is "true", the program
 * is held to one. Unless OUTPUT is empty, it prints to a new file of that name. */
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static pid_t child;

static void stop(int number) {
  kill(-child, SIGKILL);
  _exit(number == SIGALRM ? 124 : 128 + number);
}

int main(int argc, char **argv) {
  if (argc < 7) return 2;
  if (!strcmp(argv[4], "true")) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(sched_getcpu(), &cores);
    if (sched_setaffinity(0, sizeof cores, &cores)) return perror("sched_setaffinity"), 125;
  }
  if (*argv[5]) {
    unlink(argv[5]); /* a file system may flush a file that was truncated */
    if (!freopen(argv[5], "w", stdout)) return perror(argv[5]), 125;
  }
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  if ((child = fork()) < 0) return perror("fork"), 1;
  setpgid(child, 0);
  if (child == 0) {
    rlim_t bytes = strtoull(argv[3], NULL, 10);
    setrlimit(RLIMIT_DATA, &(struct rlimit){bytes, bytes});
    execvp(argv[6], argv + 6);
    return perror(argv[6]), 127;
  }
  signal(SIGALRM, stop);
  signal(SIGINT, stop);
  signal(SIGTERM, stop);
  alarm(atoi(argv[2]));
  int status;
  struct rusage usage;
  if (wait4(child, &status, 0, &usage) < 0) return perror("wait4"), 1;
  clock_gettime(CLOCK_MONOTONIC, &end);
  FILE *report = fopen(argv[1], "w");
  if (!report) return perror(argv[1]), 1;
  double wall = end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) * 1e-9;
  double processor = usage.ru_utime.tv_sec + usage.ru_stime.tv_sec + (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
  fprintf(report, "%.9f %.6f %lld\n", wall, processor, usage.ru_maxrss * 1024LL);
  fclose(report);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
