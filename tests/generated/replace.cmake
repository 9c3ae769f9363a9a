# Copies the file FROM to TO, with the text RIGHT replaced by WRONG.
file(READ ${FROM} text)
string(FIND "${text}" "${RIGHT}" position)
if(position EQUAL -1)
    message(FATAL_ERROR "${FROM} no longer has '${RIGHT}': "
        "give its add_sabotage in tests/generated/CMakeLists.txt another fault to plant")
endif()
string(REPLACE "${RIGHT}" "${WRONG}" text "${text}")
file(WRITE ${TO} "${text}")
