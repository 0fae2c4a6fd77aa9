#include "book/placed.h"

#include "base/range_index.h"
#include "package/xml_digest.h"

typedef struct {
    XmlNode *element;
    unsigned order;
} Placed;

typedef struct {
    GHashTable *by_element; /* Its Placed. */
    RangeIndex places;      /* Each that a Placed has had. */
} PlaceDigest;

static void places_clear(void *data)
{
    PlaceDigest *places = data;
    g_clear_pointer(&places->by_element, g_hash_table_unref);
    range_index_clear(&places->places);
}

static void take_places(void *data, XmlNode *element, const void *kind)
{
    PlaceDigest *places = data;
    if (!places->by_element)
        places->by_element = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Placed *placed = g_hash_table_lookup(places->by_element, element);
    if (!placed) {
        placed = g_new(Placed, 1);
        *placed = (Placed){.element = element, .order = g_hash_table_size(places->by_element)};
        g_hash_table_insert(places->by_element, element, placed);
    }
    g_autoptr(GArray) ranges = ((const PlacedKind *)kind)->ranges(element);
    EACH_ITEM (const Range, range, ranges)
        range_index_add(&places->places, *range, placed);
}

GArray *node_ref_ranges(const XmlNode *node)
{
    GArray *ranges = g_array_new(false, false, sizeof(Range));
    Range range;
    return node_range(node, "ref", &range) ? g_array_append_val(ranges, range) : ranges;
}

static void add_candidate(void *data, Range range G_GNUC_UNUSED, void *placed)
{
    GArray **candidates = data;
    if (!*candidates)
        *candidates = g_array_new(false, false, sizeof(Placed));
    g_array_append_vals(*candidates, placed, 1);
}

static int by_order(const void *a, const void *b)
{
    return (int)((const Placed *)a)->order - (int)((const Placed *)b)->order;
}

static bool reaches_into(const XmlNode *element, const PlacedKind *kind, Range range)
{
    g_autoptr(GArray) ranges = kind->ranges(element);
    EACH_ITEM (const Range, own, ranges)
        if (range_overlaps(*own, range))
            return true;
    return false;
}

/* NULL may stand for none: most cells have none, and then nothing is allocated. */
static GPtrArray *find_placed(const XmlNode *top, const PlacedKind *kind, Range range)
{
    PlaceDigest *places = xml_digest(top, &(XmlDigester){.element = kind->element,
                                                         .kind = kind,
                                                         .size = sizeof(PlaceDigest),
                                                         .take = take_places,
                                                         .clear = places_clear});
    g_autoptr(GArray) candidates = NULL;
    if (places)
        range_index_visit(&places->places, range, add_candidate, &candidates);
    if (!candidates)
        return NULL;
    g_array_sort(candidates, by_order);
    GPtrArray *found = g_ptr_array_new();
    const XmlNode *last = NULL;
    EACH_ITEM (const Placed, placed, candidates) {
        XmlNode *element = placed->element;
        if (element != last && xml_lies_below(element, top) && reaches_into(element, kind, range))
            g_ptr_array_add(found, element);
        last = element;
    }
    return found;
}

GPtrArray *nodes_placed_in(const XmlNode *top, const PlacedKind *kind, Range range)
{
    GPtrArray *found = find_placed(top, kind, range);
    return found ? found : g_ptr_array_new();
}

XmlNode *node_placed_in(const XmlNode *top, const PlacedKind *kind, Range range)
{
    g_autoptr(GPtrArray) found = find_placed(top, kind, range);
    return found && found->len ? found->pdata[0] : NULL;
}
