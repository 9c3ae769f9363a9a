# cmake -DOUTPUT=FILE -DSOURCES=LIST_FILE -P SourceHash.cmake writes a C file with a hash of the
# sources that LIST_FILE names. Stored IR and modules are used only by a build with the same hash,
# so nobody has to remember to raise a version number.
file(READ ${SOURCES} sources)
set(hashes "")
foreach(source IN LISTS sources)
    file(SHA256 ${source} hash)
    string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash "${hashes}")
string(SUBSTRING ${hash} 0 16 hash)
file(WRITE ${OUTPUT} "#include <stdint.h>\nconst uint64_t gcnspv_source_hash = 0x${hash}u;\n")
