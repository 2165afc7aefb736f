input=$(compiled words g++ -g "$WORKLOADS/words.cc")
assemble_row 'C++, -O0 -g' "$input"
