/* The words that xlmason itself writes into a model, in the languages of its locales. */
#include "spec/statement.h"

// clang-format off
static const struct {
    const char *language, *words[CAPTION_COUNT];
} captions[] = {
    {"en", {"Day", "Week", "Month", "Quarter", "Year", "Actual", "Forecast", "Opening", "Scenario", "In use", "ERROR", "Other", "partial", "unfiltered"}},
    {"de", {"Tag", "Woche", "Monat", "Quartal", "Jahr", "Ist", "Plan", "Eröffnung", "Szenario", "Aktiv", "FEHLER", "Sonstige", "anteilig", "ungefiltert"}},
    {"fr", {"Jour", "Semaine", "Mois", "Trimestre", "Année", "Réel", "Prévision", "Ouverture", "Scénario", "Retenu", "ERREUR", "Autres", "partiel", "non filtré"}},
    {"es", {"Día", "Semana", "Mes", "Trimestre", "Año", "Real", "Previsión", "Apertura", "Escenario", "En uso", "ERROR", "Otros", "parcial", "sin filtrar"}},
    {"pt", {"Dia", "Semana", "Mês", "Trimestre", "Ano", "Real", "Previsão", "Abertura", "Cenário", "Em uso", "ERRO", "Outros", "parcial", "sem filtro"}},
    {"it", {"Giorno", "Settimana", "Mese", "Trimestre", "Anno", "Consuntivo", "Previsione", "Apertura", "Scenario", "In uso", "ERRORE", "Altri", "parziale", "non filtrato"}},
    {"nl", {"Dag", "Week", "Maand", "Kwartaal", "Jaar", "Werkelijk", "Prognose", "Opening", "Scenario", "Actief", "FOUT", "Overige", "deels", "ongefilterd"}},
    {"pl", {"Dzień", "Tydzień", "Miesiąc", "Kwartał", "Rok", "Wykonanie", "Prognoza", "Otwarcie", "Scenariusz", "W użyciu", "BŁĄD", "Pozostałe", "część", "bez filtrów"}},
    {"sv", {"Dag", "Vecka", "Månad", "Kvartal", "År", "Utfall", "Prognos", "Ingående", "Scenario", "Aktivt", "FEL", "Övriga", "del", "ofiltrerat"}},
    {"tr", {"Gün", "Hafta", "Ay", "Çeyrek", "Yıl", "Fiili", "Tahmin", "Açılış", "Senaryo", "Geçerli", "HATA", "Diğer", "kısmi", "filtresiz"}},
    {"id", {"Hari", "Minggu", "Bulan", "Kuartal", "Tahun", "Aktual", "Proyeksi", "Awal", "Skenario", "Dipakai", "SALAH", "Lainnya", "sebagian", "tanpa filter"}},
    {"ja", {"日", "週", "月", "四半期", "年", "実績", "予測", "期首", "シナリオ", "適用値", "エラー", "その他", "一部", "フィルターなし"}},
    {"ko", {"일", "주", "월", "분기", "연도", "실적", "예측", "기초", "시나리오", "적용값", "오류", "기타", "일부", "필터 없음"}},
    {"zh", {"日", "周", "月", "季度", "年", "实际", "预测", "期初", "情景", "当前值", "错误", "其他", "部分", "未筛选"}},
};
// clang-format on

const char *caption(const Blueprint *blueprint, Caption which)
{
    for (size_t i = 0; i < G_N_ELEMENTS(captions); i++)
        if (g_str_has_prefix(blueprint->look.locale.tag, captions[i].language))
            return captions[i].words[which];
    g_assert_not_reached();
}
