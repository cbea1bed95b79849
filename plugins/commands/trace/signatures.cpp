#include "call_table.hpp"

namespace perfhost::trace {

// A call, its parameters as the kernel names them, and after '=' the kind of its result. A
// parameter without a kind is an int. constants.cpp has the kinds that call_table.cpp does not.
const std::string_view signatures = R"(
accept fd:fd upeer_sockaddr:ptr upeer_addrlen:ptr =fd
accept4 fd:fd upeer_sockaddr:ptr upeer_addrlen:ptr flags:fdflags =fd
access filename:path mode:access
acct name:path
add_key type:path description:path payload:ptr plen:size ringid
adjtimex txc_p:ptr
alarm seconds:uint
arch_prctl option:hex arg2:ptr
bind fd:fd umyaddr:ptr addrlen
bpf cmd:enum.bpf_cmd uattr:ptr size:uint uattr_common:ptr size_common:uint
brk brk:ptr =ptr
cachestat fd:fd cstat_range:ptr cstat:ptr flags:hex
capget header:ptr dataptr:ptr
capset header:ptr data:ptr
chdir filename:path
chmod filename:path mode:mode
chown filename:path user group
chroot filename:path
clock_adjtime which_clock:clock utx:ptr
clock_getres which_clock:clock tp:ptr
clock_gettime which_clock:clock tp:ptr
clock_nanosleep which_clock:clock flags:hex rqtp:ptr rmtp:ptr
clock_settime which_clock:clock tp:ptr
clone clone_flags:clone newsp:ptr parent_tidptr:ptr child_tidptr:ptr tls:ptr
clone3 uargs:ptr size:size
close fd:fd
close_range fd:uint max_fd:uint flags:hex
connect fd:fd uservaddr:ptr addrlen
copy_file_range fd_in:fd off_in:ptr fd_out:fd off_out:ptr len:size flags:hex
creat pathname:path mode:mode =fd
dup fildes:fd =fd
dup2 oldfd:fd newfd:fd =fd
dup3 oldfd:fd newfd:fd flags:fdflags =fd
epoll_create size =fd
epoll_create1 flags:fdflags =fd
epoll_ctl epfd:fd op:epoll fd:fd event:ptr
epoll_pwait epfd:fd events:ptr maxevents timeout sigmask:ptr sigsetsize:size
epoll_pwait2 epfd:fd events:ptr maxevents timeout:ptr sigmask:ptr sigsetsize:size
epoll_wait epfd:fd events:ptr maxevents timeout
eventfd count:uint =fd
eventfd2 count:uint flags:fdflags =fd
execve filename:path argv:ptr envp:ptr
execveat fd:at filename:path argv:ptr envp:ptr flags:atflags
exit error_code
exit_group error_code
faccessat dfd:at filename:path mode:access
faccessat2 dfd:at filename:path mode:access flags:hex
fadvise64 fd:fd offset:long len:size advice:fadvice
fallocate fd:fd mode offset:long len:long
fanotify_init flags:hex event_f_flags:hex
fanotify_mark fanotify_fd:fd flags:hex mask:hex dfd:at pathname:path
fchdir fd:fd
fchmod fd:fd mode:mode
fchmodat dfd:at filename:path mode:mode
fchmodat2 dfd:at filename:path mode:mode flags:atflags
fchown fd:fd user group
fchownat dfd:at filename:path user group flag:atflags
fcntl fd:fd cmd:fcntl arg:hex
fdatasync fd:fd
fgetxattr fd:fd name:path value:ptr size:size
file_getattr dfd:at filename:path ufattr:ptr usize:size at_flags:hex
file_setattr dfd:at filename:path ufattr:ptr usize:size at_flags:hex
flistxattr fd:fd list:ptr size:size
flock fd:fd cmd:lock
fork
fremovexattr fd:fd name:path
fsconfig fd:fd cmd:enum.fsconfig_command key:path value:ptr aux
fsetxattr fd:fd name:path value:ptr size:size flags:hex
fsmount fs_fd:fd flags:hex attr_flags:hex
fsopen fs_name:path flags:hex
fspick dfd:at path:path flags:hex
fstat fd:fd statbuf:ptr
fstatfs fd:fd buf:ptr
fsync fd:fd
ftruncate fd:fd length:long
futex uaddr:ptr op:futex val:uint utime:ptr uaddr2:ptr val3:uint
futex_requeue waiters:ptr flags:hex nr_wake nr_requeue
futex_wait uaddr:ptr val:size mask:hex flags:hex timeout:ptr clockid:clock
futex_waitv waiters:ptr nr_futexes:uint flags:hex timeout:ptr clockid:clock
futex_wake uaddr:ptr mask:hex nr flags:hex
futimesat dfd:at filename:path utimes:ptr
get_mempolicy policy:ptr nmask:ptr maxnode:size addr:ptr flags:hex
get_robust_list pid head_ptr:ptr len_ptr:ptr
getcpu cpup:ptr nodep:ptr unused:ptr
getcwd buf:ptr size:size
getdents fd:fd dirent:ptr count:uint
getdents64 fd:fd dirent:ptr count:uint
getegid
geteuid
getgid
getgroups gidsetsize grouplist:ptr
getitimer which value:ptr
getpeername fd:fd usockaddr:ptr usockaddr_len:ptr
getpgid pid
getpgrp
getpid
getppid
getpriority which who
getrandom ubuf:ptr len:size flags:random
getresgid rgidp:ptr egidp:ptr sgidp:ptr
getresuid ruidp:ptr euidp:ptr suidp:ptr
getrlimit resource:resource rlim:ptr
getrusage who ru:ptr
getsid pid
getsockname fd:fd usockaddr:ptr usockaddr_len:ptr
getsockopt fd:fd level optname optval:ptr optlen:ptr
gettid
gettimeofday tv:ptr tz:ptr
getuid
getxattr pathname:path name:path value:ptr size:size
getxattrat dfd:at pathname:path at_flags:hex name:path uargs:ptr usize:size
inotify_add_watch fd:fd pathname:path mask:hex
inotify_init =fd
inotify_init1 flags:fdflags =fd
inotify_rm_watch fd:fd wd
io_cancel ctx_id:size iocb:ptr result:ptr
io_destroy ctx:size
io_getevents ctx_id:size min_nr:long nr:long events:ptr timeout:ptr
io_pgetevents ctx_id:size min_nr:long nr:long events:ptr timeout:ptr usig:ptr
io_setup nr_events:uint ctxp:ptr
io_submit ctx_id:size nr:long iocbpp:ptr
io_uring_enter fd:fd to_submit:uint min_complete:uint flags:hex argp:ptr argsz:size
io_uring_register fd:fd opcode:enum.io_uring_register_op arg:ptr nr_args:uint
io_uring_setup entries:uint params:ptr =fd
ioctl fd:fd cmd:ioctl arg:ptr
ioperm from:size num:size turn_on
iopl level:uint
ioprio_get which who
ioprio_set which who ioprio
kcmp pid1 pid2 type:enum.kcmp_type idx1:size idx2:size
keyctl option arg2:ptr arg3:ptr arg4:ptr arg5:ptr
kill pid sig:signal
landlock_add_rule ruleset_fd:fd rule_type:enum.landlock_rule_type rule_attr:ptr flags:uint
landlock_create_ruleset attr:ptr size:size flags:hex
landlock_restrict_self ruleset_fd:fd flags:hex
lchown filename:path user group
lgetxattr pathname:path name:path value:ptr size:size
link oldname:path newname:path
linkat olddfd:at oldname:path newdfd:at newname:path flags:atflags
listen fd:fd backlog
listmount req:ptr mnt_ids:ptr nr_mnt_ids:size flags:hex
listxattr pathname:path list:ptr size:size
listxattrat dfd:at pathname:path at_flags:hex list:ptr size:size
llistxattr pathname:path list:ptr size:size
lremovexattr pathname:path name:path
lseek fd:fd offset:long whence:whence
lsetxattr pathname:path name:path value:ptr size:size flags:hex
lsm_get_self_attr attr:uint ctx:ptr size:ptr flags:hex
lsm_list_modules ids:ptr size:ptr flags:hex
lsm_set_self_attr attr:uint ctx:ptr size:uint flags:hex
lstat filename:path statbuf:ptr
madvise start:ptr len_in:size behavior:advice
mbind start:ptr len:size mode:size nmask:ptr maxnode:size flags:hex
membarrier cmd:enum.membarrier_cmd flags:hex cpu_id
memfd_create uname:path flags:hex =fd
memfd_secret flags:hex
migrate_pages pid maxnode:size old_nodes:ptr new_nodes:ptr
mincore start:ptr len:size vec:ptr
mkdir pathname:path mode:mode
mkdirat dfd:at pathname:path mode:mode
mknod filename:path mode:mode dev:uint
mknodat dfd:at filename:path mode:mode dev:uint
mlock start:ptr len:size
mlock2 start:ptr len:size flags:hex
mlockall flags:hex
mmap addr:ptr len:size prot:prot flags:map fd:fd off:long =ptr
modify_ldt func ptr:ptr bytecount:size
mount dev_name:path dir_name:path type:path flags:hex data:ptr
mount_setattr dfd:at path:path flags:hex uattr:ptr usize:size
move_mount from_dfd:at from_pathname:path to_dfd:at to_pathname:path flags:hex
move_pages pid nr_pages:size pages:ptr nodes:ptr status:ptr flags:hex
mprotect start:ptr len:size prot:prot
mq_getsetattr mqdes u_mqstat:ptr u_omqstat:ptr
mq_notify mqdes u_notification:ptr
mq_open u_name:path oflag:open mode:mode u_attr:ptr
mq_timedreceive mqdes u_msg_ptr:ptr msg_len:size u_msg_prio:ptr u_abs_timeout:ptr
mq_timedsend mqdes u_msg_ptr:ptr msg_len:size msg_prio:uint u_abs_timeout:ptr
mq_unlink u_name:path
mremap addr:ptr old_len:size new_len:size flags:remap new_addr:ptr =ptr
mseal start:ptr len:size flags:hex
msgctl msqid cmd buf:ptr
msgget key msgflg
msgrcv msqid msgp:ptr msgsz:size msgtyp:long msgflg
msgsnd msqid msgp:ptr msgsz:size msgflg
msync start:ptr len:size flags:hex
munlock start:ptr len:size
munlockall
munmap addr:ptr len:size
name_to_handle_at dfd:at name:path handle:ptr mnt_id:ptr flag:hex
nanosleep rqtp:ptr rmtp:ptr
newfstatat dfd:at filename:path statbuf:ptr flag:atflags
open filename:path flags:open mode:mode =fd
open_by_handle_at mountdirfd:at handle:ptr flags:open =fd
open_tree dfd:at filename:path flags:hex
open_tree_attr dfd:at filename:path flags:hex uattr:ptr usize:size
openat dfd:at filename:path flags:open mode:mode =fd
openat2 dfd:at filename:path how:ptr usize:size =fd
pause
perf_event_open attr_uptr:ptr pid cpu group_fd:fd flags:hex =fd
personality personality:uint
pidfd_getfd pidfd:fd fd flags:hex =fd
pidfd_open pid flags:hex =fd
pidfd_send_signal pidfd:fd sig:signal info:ptr flags:hex
pipe fildes:ptr
pipe2 fildes:ptr flags:fdflags
pivot_root new_root:path put_old:path
pkey_alloc flags:hex init_val:size
pkey_free pkey
pkey_mprotect start:ptr len:size prot:prot pkey
poll ufds:ptr nfds:uint timeout_msecs
ppoll ufds:ptr nfds:uint tsp:ptr sigmask:ptr sigsetsize:size
prctl option:prctl arg2:ptr arg3:ptr arg4:ptr arg5:ptr
pread64 fd:fd buf:ptr count:size pos:long
preadv fd:fd vec:ptr vlen:size pos_l:size pos_h:size
preadv2 fd:fd vec:ptr vlen:size pos_l:size pos_h:size flags:hex
prlimit64 pid resource:resource new_rlim:ptr old_rlim:ptr
process_madvise pidfd:fd vec:ptr vlen:size behavior:advice flags:hex
process_mrelease pidfd:fd flags:hex
process_vm_readv pid lvec:ptr liovcnt:size rvec:ptr riovcnt:size flags:hex
process_vm_writev pid lvec:ptr liovcnt:size rvec:ptr riovcnt:size flags:hex
pselect6 n inp:ptr outp:ptr exp:ptr tsp:ptr sig:ptr
ptrace request:long pid:long addr:ptr data:size
pwrite64 fd:fd buf:ptr count:size pos:long
pwritev fd:fd vec:ptr vlen:size pos_l:size pos_h:size
pwritev2 fd:fd vec:ptr vlen:size pos_l:size pos_h:size flags:hex
quotactl cmd:uint special:path id:uint addr:ptr
quotactl_fd fd:fd cmd:uint id:uint addr:ptr
read fd:fd buf:ptr count:size
readahead fd:fd offset:long count:size
readlink path:path buf:ptr bufsiz
readlinkat dfd:at pathname:path buf:ptr bufsiz
readv fd:fd vec:ptr vlen:size
reboot magic1 magic2 cmd:uint arg:ptr
recvfrom fd:fd ubuf:ptr size:size flags:message addr:ptr addr_len:ptr
recvmmsg fd:fd mmsg:ptr vlen:uint flags:message timeout:ptr
recvmsg fd:fd msg:ptr flags:message
remap_file_pages start:ptr size:size prot:size pgoff:size flags:hex
removexattr pathname:path name:path
removexattrat dfd:at pathname:path at_flags:hex name:path
rename oldname:path newname:path
renameat olddfd:at oldname:path newdfd:at newname:path
renameat2 olddfd:at oldname:path newdfd:at newname:path flags:rename
request_key type:path description:path callout_info:path destringid
restart_syscall
rmdir pathname:path
rseq rseq:ptr rseq_len:uint flags:hex sig:hex
rt_sigaction sig:signal act:ptr oact:ptr sigsetsize:size
rt_sigpending uset:ptr sigsetsize:size
rt_sigprocmask how:how nset:ptr oset:ptr sigsetsize:size
rt_sigqueueinfo pid sig:signal uinfo:ptr
rt_sigreturn =ptr
rt_sigsuspend unewset:ptr sigsetsize:size
rt_sigtimedwait uthese:ptr uinfo:ptr uts:ptr sigsetsize:size
rt_tgsigqueueinfo tgid pid sig:signal uinfo:ptr
sched_get_priority_max policy
sched_get_priority_min policy
sched_getaffinity pid len:uint user_mask_ptr:ptr
sched_getattr pid uattr:ptr usize:uint flags:hex
sched_getparam pid param:ptr
sched_getscheduler pid
sched_rr_get_interval pid interval:ptr
sched_setaffinity pid len:uint user_mask_ptr:ptr
sched_setattr pid uattr:ptr flags:hex
sched_setparam pid param:ptr
sched_setscheduler pid policy param:ptr
sched_yield
seccomp op:uint flags:hex uargs:ptr
select n inp:ptr outp:ptr exp:ptr tvp:ptr
semctl semid semnum cmd arg:ptr
semget key nsems semflg
semop semid tsops:ptr nsops:uint
semtimedop semid tsops:ptr nsops:uint timeout:ptr
sendfile out_fd:fd in_fd:fd offset:ptr count:size
sendmmsg fd:fd mmsg:ptr vlen:uint flags:message
sendmsg fd:fd msg:ptr flags:message
sendto fd:fd buff:ptr len:size flags:message addr:ptr addr_len
set_mempolicy mode nmask:ptr maxnode:size
set_mempolicy_home_node start:ptr len:size home_node:size flags:hex
set_robust_list head:ptr len:size
set_tid_address tidptr:ptr
setdomainname name:ptr len
setfsgid gid
setfsuid uid
setgid gid
setgroups gidsetsize grouplist:ptr
sethostname name:ptr len
setitimer which value:ptr ovalue:ptr
setns fd:fd flags:hex
setpgid pid pgid
setpriority which who niceval
setregid rgid egid
setresgid rgid egid sgid
setresuid ruid euid suid
setreuid ruid euid
setrlimit resource:resource rlim:ptr
setsid
setsockopt fd:fd level optname optval:ptr optlen
settimeofday tv:ptr tz:ptr
setuid uid
setxattr pathname:path name:path value:ptr size:size flags:hex
setxattrat dfd:at pathname:path at_flags:hex name:path uargs:ptr usize:size
shmat shmid shmaddr:ptr shmflg =ptr
shmctl shmid cmd buf:ptr
shmdt shmaddr:ptr
shmget key size:size shmflg
shutdown fd:fd how:shutdown
sigaltstack uss:ptr uoss:ptr
signalfd ufd:fd user_mask:ptr sizemask:hex =fd
signalfd4 ufd:fd user_mask:ptr sizemask:hex flags:fdflags =fd
socket family:family type:socket protocol =fd
socketpair family:family type:socket protocol usockvec:ptr
splice fd_in:fd off_in:ptr fd_out:fd off_out:ptr len:size flags:hex
stat filename:path statbuf:ptr
statfs pathname:path buf:ptr
statmount req:ptr buf:ptr bufsize:size flags:hex
statx dfd:at filename:path flags:atflags mask:hex buffer:ptr
swapoff specialfile:path
swapon specialfile:path swap_flags:hex
symlink oldname:path newname:path
symlinkat oldname:path newdfd:at newname:path
sync
sync_file_range fd:fd offset:long nbytes:long flags:hex
syncfs fd:fd
sysfs option arg1:ptr arg2:ptr
sysinfo info:ptr
syslog type buf:ptr len
tee fdin:fd fdout:fd len:size flags:hex
tgkill tgid pid sig:signal
time tloc:ptr
timer_create which_clock:clock timer_event_spec:ptr created_timer_id:ptr
timer_delete timer_id
timer_getoverrun timer_id
timer_gettime timer_id setting:ptr
timer_settime timer_id flags:hex new_setting:ptr old_setting:ptr
timerfd_create clockid:clock flags:fdflags =fd
timerfd_gettime ufd:fd otmr:ptr
timerfd_settime ufd:fd flags:hex utmr:ptr otmr:ptr
times tbuf:ptr
tkill pid sig:signal
truncate path:path length:long
umask mask:mode
umount2 name:path flags:hex
uname name:ptr
unlink pathname:path
unlinkat dfd:at pathname:path flag:atflags
unshare unshare_flags:clone
userfaultfd flags:hex =fd
ustat dev:uint ubuf:ptr
utime filename:path times:ptr
utimensat dfd:at filename:path utimes:ptr flags:atflags
utimes filename:path utimes:ptr
vfork
vhangup
vmsplice fd:fd uiov:ptr nr_segs:size flags:hex
wait4 upid stat_addr:ptr options:wait ru:ptr
waitid which upid infop:ptr options:wait ru:ptr
write fd:fd buf:ptr count:size
writev fd:fd vec:ptr vlen:size
)";

// A value of 64 bits takes two registers, and the oldest calls take one structure.
const std::string_view i386_signatures = R"(
_llseek fd:fd offset_high:uint offset_low:uint result:ptr whence:whence
_newselect n inp:ptr outp:ptr exp:ptr tvp:ptr
clone clone_flags:clone newsp:ptr parent_tidptr:ptr tls:ptr child_tidptr:ptr
fadvise64 fd:fd offset_low:uint offset_high:uint len:size advice:fadvice
fadvise64_64 fd:fd offset_low:uint offset_high:uint len_low:uint len_high:uint advice:fadvice
fallocate fd:fd mode offset_low:uint offset_high:uint len_low:uint len_high:uint
fanotify_mark fanotify_fd:fd flags:hex mask_low:hex mask_high:hex dfd:at pathname:path
fstatat64 dfd:at filename:path statbuf:ptr flag:atflags
fstatfs64 fd:fd sz:size buf:ptr
ftruncate64 fd:fd length_low:uint length_high:uint
get_thread_area u_info:ptr
ipc call:uint first second third ptr:ptr fifth
mmap arg:ptr =ptr
mmap2 addr:ptr len:size prot:prot flags:map fd:fd pgoff:long =ptr
nice increment
pread64 fd:fd buf:ptr count:size pos_low:uint pos_high:uint
pwrite64 fd:fd buf:ptr count:size pos_low:uint pos_high:uint
readahead fd:fd offset_low:uint offset_high:uint count:size
select arg:ptr
sendfile64 out_fd:fd in_fd:fd offset:ptr count:size
set_thread_area u_info:ptr
sigaction sig:signal act:ptr oact:ptr
signal sig:signal handler:ptr =ptr
sigprocmask how nset:ptr oset:ptr
sigreturn
socketcall call args:ptr
statfs64 pathname:path sz:size buf:ptr
sync_file_range fd:fd offset_low:uint offset_high:uint nbytes_low:uint nbytes_high:uint flags:hex
truncate64 path:path length_low:uint length_high:uint
ugetrlimit resource:resource rlim:ptr
umount name:path
waitpid pid stat_addr:ptr options:wait
)";

}  // namespace perfhost::trace
