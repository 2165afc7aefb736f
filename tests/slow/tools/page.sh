# The page of size --compare draws itself in a browser, and a name stays text.
echo 'const char table[5120] = {1}; int main(void) { return 0; }' | rcc -xc - -o table5120
name='</script><img src=x>'
printf '.data\n"%s": .zero 64\n' "$name" | rcc as -o odd.o
rcc size --compare odd.o table5120 --html page.html >/dev/null
page=$(chromium --headless --no-sandbox --disable-background-networking --user-data-dir=profile --dump-dom page.html 2>/dev/null)
has "$page" '<h1>B is [0-9,]+ bytes larger than A</h1>'
has "$page" '>&lt;/script&gt;&lt;img src=x&gt;</div>'
has "$page" 'title="table: 5,120 bytes"'
has "$page" '<p>0x[0-9a-f]+, r-x: '
