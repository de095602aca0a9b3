// Tries one thing, named by its first argument, that a jail should allow or stop.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/shm.h>
#include <unistd.h>

static char block[1 << 16];

static int say(long result) { return puts(result < 0 ? strerror(errno) : "allowed") < 0; }

static void *idle(void *unused) { for (;;) pause(); return unused; }

static int recurse(int depth) {
  volatile char frame[4096];
  frame[0] = depth;
  return depth == 0 ? 0 : recurse(depth - 1) + frame[0];
}

static void fill(const char *name, long bytes) {
  int file = open(name, O_CREAT | O_WRONLY, 0600);
  for (; bytes > 0; bytes -= sizeof block)
    if (write(file, block, sizeof block) < 0) exit(1);
  close(file);
}

int main(int count, char **arguments) {
  const char *value = count > 2 ? arguments[2] : "";
  char name[32];
  int made = 0;
  pthread_t thread;
  setvbuf(stdout, NULL, _IOLBF, 0);
#define ON(action) if (strcmp(arguments[1], action) == 0)
  ON("exit") return atoi(value);
  ON("crash") return *(volatile int *)8;
  ON("spin") for (;;) {}
  ON("sleep") { puts("asleep"); idle(NULL); }
  ON("hide") { close(1); close(2); idle(NULL); }
  ON("allocate") for (;;) { char *more = malloc(1 << 20); if (!more) abort(); memset(more, 1, 1 << 20); }
  ON("recurse") return recurse(atoi(value)) & 0;
  ON("print") for (;;) puts("again and again");
  ON("fill") for (;; made++) { sprintf(name, "%d", made); fill(name, sizeof block); }
  ON("grow") fill("large", 1L << 40);
  ON("touch") for (;; made++) { sprintf(name, "%d", made); fill(name, 0); }
  ON("open") { while (open("/dev/null", O_RDONLY) >= 0) made++; printf("%d\n", made); }
  ON("threads") { while (made < 100 && pthread_create(&thread, NULL, idle, NULL) == 0) made++; printf("%d\n", made); }
  ON("forks") { for (int child; made < 100 && (child = fork()) >= 0; made++) if (!child) idle(NULL); printf("%d\n", made); }
  ON("read") return say(open(value, O_RDONLY));
  ON("write") return say(open(value, O_CREAT | O_WRONLY, 0600));
  ON("environment") for (char **each = environ; *each; each++) puts(*each);
  ON("descriptors") for (int each = 3; each < 2048; each++) if (fcntl(each, F_GETFD) >= 0) dprintf(each, "%d", each), printf("%d\n", each);
  ON("echo") for (int each; (each = getchar()) != EOF;) putchar(each);
  ON("trace") return say(ptrace(PTRACE_TRACEME, 0, 0, 0));
  ON("unshare") return say(unshare(CLONE_NEWUSER));
  ON("share") {
    say(memfd_create("", 0));
    say((long)mmap(NULL, 4096, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
    say(shmget(IPC_PRIVATE, 4096, 0600));
  }
  ON("connect") {
    struct sockaddr_in address = {AF_INET, htons(atoi(value)), {htonl(INADDR_LOOPBACK)}};
    int link = socket(AF_INET, SOCK_STREAM, 0);
    return say(link < 0 ? link : connect(link, (struct sockaddr *)&address, sizeof address));
  }
  ON("namespace") { char link[64] = ""; readlink(value, link, sizeof link - 1); printf("%s", link); }
  return 0;
}
