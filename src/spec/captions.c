/* The words that xlmason itself writes into a model, in the languages of its locales. */
#include "spec/statement.h"

// clang-format off
static const struct {
    const char *language, *words[CAPTION_COUNT];
} captions[] = {
    {"en", {"Day", "Week", "Month", "Quarter", "Year", "Actual", "Forecast", "Opening", "Scenario", "In use", "ERROR", "Other"}},
    {"de", {"Tag", "Woche", "Monat", "Quartal", "Jahr", "Ist", "Plan", "Eröffnung", "Szenario", "Aktiv", "FEHLER", "Sonstige"}},
    {"fr", {"Jour", "Semaine", "Mois", "Trimestre", "Année", "Réel", "Prévision", "Ouverture", "Scénario", "Retenu", "ERREUR", "Autres"}},
    {"es", {"Día", "Semana", "Mes", "Trimestre", "Año", "Real", "Previsión", "Apertura", "Escenario", "En uso", "ERROR", "Otros"}},
    {"pt", {"Dia", "Semana", "Mês", "Trimestre", "Ano", "Real", "Previsão", "Abertura", "Cenário", "Em uso", "ERRO", "Outros"}},
    {"it", {"Giorno", "Settimana", "Mese", "Trimestre", "Anno", "Consuntivo", "Previsione", "Apertura", "Scenario", "In uso", "ERRORE", "Altri"}},
    {"nl", {"Dag", "Week", "Maand", "Kwartaal", "Jaar", "Werkelijk", "Prognose", "Opening", "Scenario", "Actief", "FOUT", "Overige"}},
    {"pl", {"Dzień", "Tydzień", "Miesiąc", "Kwartał", "Rok", "Wykonanie", "Prognoza", "Otwarcie", "Scenariusz", "W użyciu", "BŁĄD", "Pozostałe"}},
    {"sv", {"Dag", "Vecka", "Månad", "Kvartal", "År", "Utfall", "Prognos", "Ingående", "Scenario", "Aktivt", "FEL", "Övriga"}},
    {"tr", {"Gün", "Hafta", "Ay", "Çeyrek", "Yıl", "Fiili", "Tahmin", "Açılış", "Senaryo", "Geçerli", "HATA", "Diğer"}},
    {"id", {"Hari", "Minggu", "Bulan", "Kuartal", "Tahun", "Aktual", "Proyeksi", "Awal", "Skenario", "Dipakai", "SALAH", "Lainnya"}},
    {"ja", {"日", "週", "月", "四半期", "年", "実績", "予測", "期首", "シナリオ", "適用値", "エラー", "その他"}},
    {"ko", {"일", "주", "월", "분기", "연도", "실적", "예측", "기초", "시나리오", "적용값", "오류", "기타"}},
    {"zh", {"日", "周", "月", "季度", "年", "实际", "预测", "期初", "情景", "当前值", "错误", "其他"}},
};
// clang-format on

const char *caption(const Blueprint *blueprint, Caption which)
{
    for (size_t i = 0; i < G_N_ELEMENTS(captions); i++)
        if (g_str_has_prefix(blueprint->look.locale.tag, captions[i].language))
            return captions[i].words[which];
    g_assert_not_reached();
}
