# Writes OUTPUT, the definitions for base/embedded.h. EMBEDDED and each DIGESTED_NAME are lists of
# paths below ROOT, joined by commas.
string(REPLACE "," ";" EMBEDDED "${EMBEDDED}")
list(SORT EMBEDDED)

set(arrays "")
set(entries "")
set(number 0)
foreach(path IN LISTS EMBEDDED)
  file(READ "${ROOT}/${path}" digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  string(APPEND arrays "static const unsigned char file${number}[] = {${bytes}0};\n")
  string(APPEND entries "    {\"${path}\", (const char *)file${number}, sizeof file${number} - 1},\n")
  math(EXPR number "${number} + 1")
endforeach()

set(definitions "")
foreach(name IN ITEMS accelerator cpu gpu)
  string(REPLACE "," ";" paths "${DIGESTED_${name}}")
  list(SORT paths)
  set(digests "")
  foreach(path IN LISTS paths)
    file(SHA256 "${ROOT}/${path}" digest)
    string(APPEND digests "${path} ${digest}\n")
  endforeach()
  string(SHA256 digest "${digests}")
  string(APPEND definitions "const char tr_${name}_digest[] = \"${digest}\";\n")
endforeach()

file(WRITE "${OUTPUT}" "#include \"base/embedded.h\"\n\n${arrays}
const tr_embedded_file tr_embedded_files[] = {\n${entries}    {NULL, NULL, 0}};
${definitions}")
