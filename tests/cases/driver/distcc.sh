# distcc preprocesses with rcc here, and compiles with rcc on a server: this script's own, on loopback.
echo 'int main(void) { return 9; }' >main.c
port=$((20000 + $$ % 10000))
mkdir server
chmod 755 .
chmod 777 server
cp "$RCC" server/rcc
echo "$PWD/server/rcc" >server/allowed
DISTCC_CMDLIST=$PWD/server/allowed TMPDIR=$PWD/server \
  distccd --daemon --no-detach --listen 127.0.0.1 --allow 127.0.0.1/32 --port $port --log-stderr --log-level info 2>log &
server=$!
trap 'kill $server' EXIT
for _ in {1..50}; do grep -q 'listening on' log && break; sleep 0.1; done
DISTCC_DIR=$PWD DISTCC_HOSTS=127.0.0.1:$port DISTCC_FALLBACK=0 distcc "$PWD/server/rcc" -c main.c -o main.o
rcc main.o
exits 9 ./a.out
