file(GLOB sources CONFIGURE_DEPENDS *.cpp)
bundled_plugin(inject SOURCES ${sources} LINK engine-capture engine-cache engine-profile fmt::fmt)
