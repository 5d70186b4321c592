export interface City {
  names: [english: string, chinese: string];
  /** From today, in degrees Celsius. */
  week: [sky: string, low: number, high: number][];
}

/** Invented. A real server would ask a weather service here. */
export const CITIES: City[] = [
  {
    names: ["Beijing", "北京"],
    week: [
      ["sunny", -4, 5],
      ["sunny", -3, 7],
      ["cloudy", -1, 6],
      ["snow", -5, 0],
      ["windy", -8, -1],
      ["sunny", -6, 3],
      ["cloudy", -2, 4],
    ],
  },
  {
    names: ["Shanghai", "上海"],
    week: [
      ["rain", 8, 12],
      ["rain", 7, 11],
      ["cloudy", 6, 13],
      ["sunny", 5, 15],
      ["sunny", 7, 16],
      ["fog", 9, 14],
      ["cloudy", 8, 13],
    ],
  },
];
